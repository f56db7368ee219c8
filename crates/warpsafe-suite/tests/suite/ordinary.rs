//! Ordinary Rust and ordinary crates give the same results in a kernel as in a plain call.

use crate::harness::*;
use std::fmt::Debug;
use warpsafe::prelude::*;

#[kernel(allow_local_memory)]
fn map<T: DeviceCopy, F: Fn(u32) -> T + Copy + Sync + 'static>(
    _: Block<64>,
    f: Closure<F>,
    x: Global<[u32]>,
    out: Output<[T]>,
) {
    out.fill(|i| f(x[i]));
}

/// Returns the PTX.
#[track_caller]
pub fn same_as_host<T, F>(f: F) -> &'static str
where
    T: DeviceCopy + PartialEq + Debug,
    F: Fn(u32) -> T + Copy + Sync + 'static,
{
    let x = Vec::from_iter((0..100).chain(Random(5).many(900, |random| random.bits() as u32)));
    for device in devices() {
        let mut out = device.upload(&vec![f(0); x.len()]).unwrap();
        device.launch(map, Launch::Threads(x.len()), (f, &device.upload(&x).unwrap(), &mut out)).unwrap();
        assert_holds(&device, &out, x.iter().map(|&x| f(x))).unwrap();
    }
    warpsafe::compiled(map::<T, F>).unwrap().ptx
}

/// From -4 up to 4.
pub fn real(x: u32, part: u32) -> f32 {
    (x.rotate_left(8 * part) % 4096) as f32 / 512.0 - 4.0
}

#[test]
fn closures_with_captures_are_arguments() {
    let (scale, table) = (std::hint::black_box(7_u64), [3_u8, 1, 4, 1, 5]);
    same_as_host(move |x| u64::from(x) * scale + u64::from(table[x as usize % 5]));
    same_as_host(move |x| u64::from(x) ^ scale);
    same_as_host(u32::count_ones);
}

#[test]
fn a_constant_table_is_not_copied_for_each_thread() {
    const SQUARES: [u32; 1024] = {
        let (mut squares, mut i) = ([0; 1024], 0);
        while i < 1024 {
            (squares[i], i) = ((i * i) as u32, i + 1);
        }
        squares
    };
    static NAMES: [&str; 3] = ["one", "three", "seventeen"];
    let ptx = same_as_host(|x| SQUARES[x as usize % 1024] + u32::from(NAMES[x as usize % 3].as_bytes()[2]));
    assert!(!ptx.contains(".local"), "{ptx}");
}

#[test]
fn integers_of_128_bits() {
    same_as_host(|x| {
        let wide = u128::from(x).wrapping_pow(5) | 1;
        let signed = (wide as i128).wrapping_neg();
        (
            u128::MAX / wide,
            signed % (i128::from(x) + 3),
            wide.isqrt(),
            signed.checked_mul(signed),
            wide as f32,
        )
    });
}

#[test]
fn recursion() {
    fn ackermann(m: u32, n: u32) -> u32 {
        match (m, n) {
            (0, _) => n + 1,
            (_, 0) => ackermann(m - 1, 1),
            _ => ackermann(m - 1, ackermann(m, n - 1)),
        }
    }
    fn is_even(n: u32) -> bool {
        n == 0 || is_odd(n - 1) ^ (n == u32::MAX)
    }
    fn is_odd(n: u32) -> bool {
        n != 0 && is_even(n - 1)
    }
    same_as_host(|x| (ackermann(x % 3, x / 3 % 12), is_even(x % 40)));
}

#[test]
fn trait_objects_and_function_pointers_chosen_at_run_time() {
    trait Area {
        fn area(&self) -> u32;
    }
    struct Square(u32);
    impl Area for Square {
        fn area(&self) -> u32 {
            self.0 * self.0
        }
    }
    impl Area for (u32, u32) {
        fn area(&self) -> u32 {
            self.0 * self.1
        }
    }
    const STEPS: [fn(u32) -> u32; 3] = [u32::swap_bytes, u32::isqrt, |x| x / 7];
    same_as_host(|x| {
        let shapes: [&dyn Area; 2] = [&Square(x % 100), &(x % 9, 4)];
        shapes[x as usize % 2].area() ^ STEPS[x as usize % 3](x)
    });
}

#[test]
fn slices_and_their_methods() {
    same_as_host(|x| {
        let mut bytes: [u8; 12] = std::array::from_fn(|i| (x.wrapping_mul(2_654_435_761) >> (2 * i)) as u8);
        let peaks = bytes.windows(3).filter(|w| w[0] < w[1] && w[1] > w[2]).count();
        let same_halves = bytes[..x as usize % 6] == bytes[6..6 + x as usize % 6];
        bytes.rotate_left(x as usize % 12);
        bytes.copy_within(0..3, 7);
        bytes[..5].reverse();
        let largest = bytes.chunks(5).map(|chunk| chunk.iter().map(|&b| u32::from(b)).sum::<u32>()).max();
        bytes.sort_unstable();
        (bytes, peaks, same_halves, largest, bytes.binary_search(&(x as u8)).is_ok(), bytes.contains(&7))
    });
}

#[test]
fn text_and_results() {
    fn parse(text: &[u8]) -> std::result::Result<u32, u8> {
        str::from_utf8(text).map_err(|_| 1)?.trim().parse().map_err(|_| 2)
    }
    same_as_host(|x| {
        (
            parse(&[b' ', b'0' + (x % 12) as u8, b'7', (x >> 8) as u8 & 0x9f | 0x20]),
            char::from_u32(x % 70_000),
        )
    });
}

#[test]
fn glam() {
    use glam::{Mat4, Quat, Vec3A, Vec4};
    same_as_host(|x| {
        let v = Vec4::new(real(x, 0), real(x, 1), real(x, 2), real(x, 3) + 9.0);
        let turn = Quat::from_vec4(v).normalize();
        let matrix = Mat4::from_rotation_translation(turn, v.truncate()).inverse();
        let point = (turn * Vec3A::ONE)
            .cross(matrix.transform_point3a(Vec3A::X))
            .clamp(Vec3A::splat(-2.0), Vec3A::ONE);
        let masks = [v.cmplt(Vec4::ZERO), v.cmpge(Vec4::ONE), v.cmpne(v.floor()), v.is_nan_mask()]
            .map(|mask| mask.bitmask());
        (point.to_array(), v.round().to_array(), masks, v.max_element())
    });
}

#[test]
fn libm() {
    same_as_host(|x| {
        let (a, b) = (real(x, 0), f64::from(real(x, 1)));
        (
            libm::erff(a),
            libm::sqrt(b.abs()),
            libm::fma(b, b, 0.1),
            libm::lgamma(b + 4.5),
            libm::rintf(a),
            libm::floor(b),
        )
    });
}

#[test]
fn num_complex() {
    use num_complex::Complex32;
    same_as_host(|x| {
        let (a, b) = (Complex32::new(real(x, 0), real(x, 1)), Complex32::new(real(x, 2), 5.0));
        let c = (a * b + a.conj()) / b + a.powu(3);
        (c.re, c.im, c.norm_sqr(), ((a.exp().ln() - a).re.abs() < 1e-4))
    });
}

#[test]
fn bytemuck() {
    same_as_host(|x| {
        let words = [x, !x, x / 3];
        let bytes: &[u8] = bytemuck::cast_slice(&words);
        let odd: u32 = bytemuck::pod_read_unaligned(&bytes[x as usize % 8..][..4]);
        (
            odd,
            bytemuck::cast::<_, [u16; 6]>(words),
            bytemuck::try_from_bytes::<u32>(&bytes[x as usize % 8..][..4]).is_ok(),
        )
    });
}

#[test]
fn a_counter_based_generator() {
    same_as_host(|x| {
        let mut random = rand_philox::Philox::from_u64_seed_stream(42, x.into());
        (
            random.next_u64(),
            random.bounded(1000.try_into().unwrap()),
            random.next_u32(),
            rand_philox::u32_to_unit_f32(random.next_u32()),
        )
    });
}

#[test]
fn ranges_index_global_and_shared_memory() {
    #[kernel]
    fn sums(block: Block<32>, x: Global<[u32]>, out: Output<[u32]>) {
        let tile = block.shared::<[u32; 8]>(|i| x[i]);
        let tile = block.sync(&tile);
        out.fill(|GridIndex(i)| {
            [&x[..i], &x[i..], &tile[1..=i], &tile[..], &x[2..4]]
                .map(|part| part.len() as u32)
                .iter()
                .sum::<u32>()
                + tile[i..][0]
        });
    }
    on_each_device(|device| {
        let mut out = device.zeros(8)?;
        device.launch(sums, Launch::Blocks(1), (&device.upload(&[5; 10])?, &mut out))?;
        assert_holds(device, &out, 25..33)
    });
}

#[test]
fn a_loop_is_unrolled_as_often_as_asked() {
    #[kernel]
    fn total<const TIMES: u32>(_: Block<32>, input: Global<[f32]>, out: Output<[f32]>) {
        let mut sum = 0.0;
        for value in input.slice(0..96).iter() {
            warpsafe::unroll::<TIMES>();
            sum += value;
        }
        out.set(Thread, sum);
    }
    let additions = |kernel| crate::listing::opcodes(kernel, &["add.rn.f32"]).len();
    assert_eq!(
        (additions(warpsafe::compiled(total::<1>)), additions(warpsafe::compiled(total::<6>))),
        (1, 6)
    );
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        device.launch(total::<6>, Launch::Blocks(1), (&device.upload(&[0.5; 96])?, &mut out))?;
        assert_holds(device, &out, [48.0])
    });
}

#[test]
fn debug_assert_follows_the_profile() {
    #[kernel]
    fn doubt(_: Block<32>, x: u32) {
        debug_assert!(x == 0, "only in debug");
    }
    for device in devices() {
        let result = device.launch(doubt, Launch::Blocks(1), (1,)).and_then(|()| device.synchronize());
        assert_eq!(
            result.is_err_and(|error| error.to_string().contains("only in debug")),
            cfg!(debug_assertions)
        );
    }
}
