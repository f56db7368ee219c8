//! Data means the same on the host and on the device.

use crate::harness::*;
use std::fmt::Debug;
use std::num::NonZero;
use warpsafe::prelude::*;

/// Data that a kernel must understand, not just copy.
trait Step: DeviceCopy + PartialEq + Debug {
    fn step(self) -> Self;
}

/// Takes values from a buffer, an argument and the constant bank through shared memory.
#[kernel]
fn step_all<T: Step>(
    block: Block<32>,
    _: u8,
    first: T,
    second: Constant<T>,
    rest: Global<[T]>,
    out: Output<[T]>,
) {
    let values =
        block.shared::<[T; 32]>(|i| if i == 1 { *second } else { rest.get_or(i.wrapping_sub(2), first) });
    let values = block.sync(&values);
    out.fill(|i| values[i.0].step());
}

fn check<T: Step>(values: &[T]) {
    on_each_device(|device| {
        let (rest, mut out) = (device.upload(&values[2..])?, device.upload(values)?);
        device.launch(step_all::<T>, Launch::Blocks(1), (0, values[0], &values[1], &rest, &mut out))?;
        assert_holds(device, &out, values.iter().map(|value| value.step()))
    });
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Figure {
    Point,
    Circle(f32),
    Rectangle { width: u8, height: u64 },
}

impl Step for Figure {
    fn step(self) -> Self {
        match self {
            Self::Point => Self::Circle(1.5),
            Self::Circle(radius) => Self::Rectangle { width: radius as u8, height: 1 << 40 },
            Self::Rectangle { width: 0, .. } => Self::Point,
            Self::Rectangle { width, height } => Self::Rectangle { width: width - 1, height: height + 1 },
        }
    }
}

impl Step for bool {
    fn step(self) -> Self {
        !self
    }
}

impl Step for char {
    fn step(self) -> Self {
        char::from_u32(self as u32 + 1).unwrap_or('?')
    }
}

impl Step for NonZero<u16> {
    fn step(self) -> Self {
        self.saturating_add(1)
    }
}

impl Step for i128 {
    fn step(self) -> Self {
        self * 3 - 1
    }
}

impl<T: Step> Step for Option<T> {
    fn step(self) -> Self {
        self.map(T::step)
    }
}

impl<A: Step, B: Step, C: Step> Step for (A, B, C) {
    fn step(self) -> Self {
        (self.0.step(), self.1.step(), self.2.step())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Pair<A, B> {
    left: A,
    right: [B; 2],
}

impl<A: Step, B: Step> Step for Pair<A, B> {
    fn step(self) -> Self {
        Self { left: self.left.step(), right: [self.right[1].step(), self.right[0]] }
    }
}

const FIGURES: [Figure; 4] = [
    Figure::Point,
    Figure::Circle(7.5),
    Figure::Rectangle { width: 0, height: 9 },
    Figure::Rectangle { width: 200, height: u64::MAX / 3 },
];

#[test]
fn enums() {
    check(&FIGURES);
}

#[test]
fn bools() {
    check(&[true, false, false, true]);
}

#[test]
fn options_with_and_without_a_niche() {
    check(&[Some(Some(true)), Some(None), None, Some(Some(false))]);
    check(&[NonZero::new(1_u16), None, NonZero::new(u16::MAX)]);
    check(&[Some(-1_i128 << 100), None, Some(5)]);
}

#[test]
fn tuples() {
    check(&[(true, 1_i128 << 70, 'a'), (false, -4, '\u{d7ff}'), (true, 0, '🦀')]);
}

#[test]
fn generic_and_nested_structs() {
    let inner = |figure| Pair { left: Some(figure), right: ['x', 'é'] };
    check(&FIGURES.map(|figure| Pair { left: true, right: [inner(figure), inner(figure.step())] }));
}

#[test]
fn vectors_have_cudas_sizes_and_alignments() {
    fn of<T: warpsafe::Scalar>() -> [[usize; 2]; 3] {
        fn layout<V>() -> [usize; 2] {
            [size_of::<V>(), align_of::<V>()]
        }
        [layout::<Vec2<T>>(), layout::<Vec3<T>>(), layout::<Vec4<T>>()]
    }
    fn all() -> [[[usize; 2]; 3]; 10] {
        let (small, large) =
            ([of::<u8>(), of::<i8>(), of::<u16>(), of::<i16>()], [of::<u64>(), of::<i64>(), of::<f64>()]);
        [
            small[0],
            small[1],
            small[2],
            small[3],
            of::<u32>(),
            of::<i32>(),
            of::<f32>(),
            large[0],
            large[1],
            large[2],
        ]
    }
    #[kernel(allow_local_memory)]
    fn measure(_: Block<32>, out: Output<[[[usize; 2]; 3]]>) {
        out.fill(|i| all()[i.0]);
    }
    let (char, short) = ([[2, 2], [3, 1], [4, 4]], [[4, 4], [6, 2], [8, 8]]);
    let (int, long) = ([[8, 8], [12, 4], [16, 16]], [[16, 16], [24, 8], [32, 16]]);
    let expected = [char, char, short, short, int, int, int, long, long, long];
    assert_eq!(all(), expected);
    on_each_device(|device| {
        let mut out = device.zeros(10)?;
        device.launch(measure, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, expected)
    });
}

#[test]
fn vectors_are_data() {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    struct Vectors(Vec3<u8>, Vec2<f64>, Vec3<f32>, Vec4<i16>);
    impl Step for Vectors {
        fn step(mut self) -> Self {
            self.0.reverse();
            self.1.swap(0, 1);
            Self(self.0, self.1, Vec3::splat(self.2[2]), Vec4::from_fn(|k| -self.3[k]))
        }
    }
    check(&Random(1).many(9, |random| {
        let (bytes, doubles) =
            (Vec3::from_fn(|_| random.bits() as u8), Vec2::from_fn(|_| random.float().into()));
        Vectors(
            bytes,
            doubles,
            Vec3::from_fn(|_| random.float()),
            Vec4::from_fn(|_| random.below(999) as i16),
        )
    }));
}

macro_rules! arithmetic {
    ($($test:ident: $T:ident,)*) => {$(
        #[test]
        fn $test() {
            fn compute([a, b, c]: [$T; 3]) -> [$T; 6] {
                [a * b + c, c - a * b, a.mul_add(b, c), a / b, a.abs().sqrt(), a * $T::MIN_POSITIVE]
            }
            #[kernel]
            fn run(_: Block<64>, input: Global<[[$T; 3]]>, out: Output<[[$T; 6]]>) {
                out.fill(|i| compute(input[i]));
            }
            let input = Random(7).many(500, |random| [(); 3].map(|()| random.bits() as i64 as $T / 3e18));
            let expected = Vec::from_iter(input.iter().copied().flat_map(compute).map($T::to_bits));
            assert!(expected.chunks(6).any(|row| row[0] != row[2]), "contraction would go unseen");
            on_each_device(|device| {
                let mut out = device.zeros(500)?;
                device.launch(run, Launch::Threads(500), (&device.upload(&input)?, &mut out))?;
                let found = device.download(&out)?.into_iter().flatten().map($T::to_bits);
                assert_same(&Vec::from_iter(found), &expected);
                Ok(())
            });
        }
    )*};
}
arithmetic!(f32_is_bit_equal_to_the_host: f32, f64_is_bit_equal_to_the_host: f64,);
