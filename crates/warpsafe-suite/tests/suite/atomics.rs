//! Every atomic operation, for every type, in both address spaces.

use crate::harness::*;
use std::fmt::Debug;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release, SeqCst};
use warpsafe::prelude::*;
use warpsafe::{Integer, Word};

const THREADS: usize = 128;

/// Operations on `N` cells, each of which every thread applies with a value of its own.
trait Operations<T, const N: usize>: 'static {
    fn apply(cells: &[Atomic<T>], value: T) -> [T; N];
}

/// One block works on shared memory and on global memory alike, and keeps each old value.
#[kernel]
fn contend<O: Operations<T, N>, T: Word, const N: usize>(
    block: Block<THREADS>,
    values: Global<[T]>,
    start: T,
    global: Output<[T]>,
    shared: Output<[T]>,
    old: Output<[[[T; N]; 2]]>,
) {
    let (value, mut cells) = (values[block.thread()], block.shared::<[T; N]>(|_| start));
    old.set(Thread, [O::apply(&global.atomic(), value), O::apply(&block.sync(&mut cells).atomic(), value)]);
    let cells = block.sync(&cells);
    shared.fill(|i| cells[i.0]);
}

/// Whatever order the threads took, each turned its old value into the next one's, and the last
/// into the result. So the old values and the result are the start and the new values, reordered.
fn check<O: Operations<T, N>, T: Word + PartialOrd + Debug, const N: usize>(
    start: T,
    values: &[T],
    references: [fn(T, T) -> T; N],
) {
    let sorted = |mut values: Vec<T>| {
        values.sort_by(|a, b| a.partial_cmp(b).unwrap());
        values
    };
    on_each_device(|device| {
        let (mut global, mut shared, mut old) =
            (device.upload(&[start; N])?, device.zeros(N)?, device.zeros(THREADS)?);
        let arguments = (&device.upload(values)?, start, &mut global, &mut shared, &mut old);
        device.launch(contend::<O, T, N>, Launch::Blocks(1), arguments)?;
        let old = device.download(&old)?;
        for (space, results) in [device.download(&global)?, device.download(&shared)?].iter().enumerate() {
            for (k, reference) in references.iter().enumerate() {
                println!("{} in space {space}, operation {k}", std::any::type_name::<T>());
                let old = || old.iter().map(|old| old[space][k]);
                let new = old().zip(values).map(|(old, &value)| reference(old, value));
                assert_same(
                    &sorted(old().chain([results[k]]).collect()),
                    &sorted(new.chain([start]).collect()),
                );
            }
        }
        Ok(())
    });
}

struct OnWords;

impl<T: Word + PartialOrd> Operations<T, 5> for OnWords {
    fn apply(cells: &[Atomic<T>], value: T) -> [T; 5] {
        let mut seen = cells[2].get();
        while let Err(newer) = cells[2].compare_exchange(seen, value) {
            seen = newer;
        }
        let larger = cells[3].update(|old| if value > old { value } else { old });
        [
            cells[0].add(value),
            cells[1].swap(value),
            seen,
            larger,
            cells[4].ordered(AcqRel, |cell| cell.add(value)),
        ]
    }
}

struct OnIntegers;

impl<T: Integer> Operations<T, 6> for OnIntegers {
    fn apply(c: &[Atomic<T>], x: T) -> [T; 6] {
        [c[0].sub(x), c[1].min(x), c[2].max(x), c[3].and(x), c[4].or(x), c[5].xor(x)]
    }
}

macro_rules! integers {
    ($($test:ident: $T:ident,)*) => {$(
        #[test]
        fn $test() {
            let start = Random(1).bits() as $T;
            let values = Random(2).many(THREADS, |random| random.bits() as $T);
            let (add, replace) = ($T::wrapping_add, |_, new| new);
            check::<OnWords, $T, 5>(start, &values, [add, replace, replace, $T::max, add]);
            let references = [$T::wrapping_sub, $T::min, $T::max, |a, b| a & b, |a, b| a | b, |a, b| a ^ b];
            check::<OnIntegers, $T, 6>(start, &values, references);
        }
    )*};
}
integers!(on_u32: u32, on_i32: i32, on_u64: u64, on_i64: i64, on_usize: usize, on_isize: isize,);

#[test]
fn on_f32() {
    check::<OnWords, f32, 5>(
        0.5,
        &Random(3).floats(THREADS),
        [|a, b| a + b, |_, b| b, |_, b| b, f32::max, |a, b| a + b],
    );
}

#[test]
fn on_f64() {
    let values = Random(4).many(THREADS, |random| f64::from(random.float()) / 3.0);
    check::<OnWords, f64, 5>(0.5, &values, [|a, b| a + b, |_, b| b, |_, b| b, f64::max, |a, b| a + b]);
}

#[test]
fn one_thread_of_the_grid_wins_a_compare_exchange() {
    #[kernel]
    fn claim(block: Block<64>, owner: Output<[u32]>, out: Output<[std::result::Result<u32, u32>]>) {
        out.set(Thread, owner.atomic()[0].compare_exchange(0, block.grid().thread().0 as u32 + 1));
    }
    on_each_device(|device| {
        let (mut owner, mut out) = (device.zeros(1)?, device.upload(&[Ok(9); 512])?);
        device.launch(claim, Launch::Threads(512), (&mut owner, &mut out))?;
        let winner = device.download(&owner)?[0];
        assert!((1..=512).contains(&winner));
        assert_holds(device, &out, (1..=512).map(|id| if id == winner { Ok(0) } else { Err(winner) }))
    });
}

#[test]
fn set_and_get_scatter_any_bits() {
    #[kernel]
    fn reverse<T: Bits>(block: Block<64>, input: Global<[T]>, out: Output<[T]>, echo: Output<[T]>) {
        let (i, out) = (block.grid().thread().0, out.atomic());
        out[127 - i].set(input[i]);
        echo.set(Thread, out[127 - i].get());
    }
    fn check<T: Bits + PartialEq + Debug>(value: fn(&mut Random) -> T) {
        let values = Random(5).many(128, value);
        on_each_device(|device| {
            let (mut out, mut echo) = (device.zeros(128)?, device.zeros(128)?);
            device.launch(
                reverse::<T>,
                Launch::Threads(128),
                (&device.upload(&values)?, &mut out, &mut echo),
            )?;
            assert_holds(device, &out, values.iter().rev().copied())?;
            assert_holds(device, &echo, values.clone())
        });
    }
    check(|random| random.bits() as u8);
    check(|random| [(); 3].map(|()| random.bits() as u16));
    check(|random| Vec4::from_fn(|_| random.float()));
}

#[test]
fn a_release_store_publishes_to_an_acquire_load() {
    #[kernel]
    fn pass_on(block: Block<64>, cells: Output<[u32]>, out: Output<[u32]>) {
        let (cells, mut received) = (cells.atomic(), 0);
        let (data, flag) = (&cells[2 * block.index()], &cells[2 * block.index() + 1]);
        if block.thread() == 0 {
            data.set(42);
            flag.store(1, Release);
        }
        if block.thread() == 32 {
            while flag.load(Acquire) == 0 {}
            warpsafe::fence(SeqCst);
            received = data.get();
        }
        out.set(block.warp(), received);
    }
    on_each_device(|device| {
        let (mut cells, mut out) = (device.zeros(6)?, device.zeros(6)?);
        device.launch(pass_on, Launch::Blocks(3), (&mut cells, &mut out))?;
        assert_holds(device, &out, [0, 42, 0, 42, 0, 42])
    });
}

#[test]
fn the_last_block_receives_a_hand_off() {
    #[kernel]
    fn total(block: Block<64>, parts: HandOff<u32>, out: Output<[u32]>) {
        let out = out.atomic();
        if let Some(parts) = parts.give(block, block.index() as u32 + 1) {
            parts.each(block).for_each(|(_, part)| _ = out[0].add(part));
        }
    }
    on_each_device(|device| {
        let (mut parts, mut out) = (device.zeros(70)?, device.zeros(1)?);
        device.launch(total, Launch::Blocks(70), (&mut parts, &mut out))?;
        assert_holds(device, &out, [70 * 71 / 2])
    });
}
