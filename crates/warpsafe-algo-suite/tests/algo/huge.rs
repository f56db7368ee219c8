//! More than 2^32 elements. Each result has a closed form, which a kernel compares it with.

use crate::harness::{Result, assert_holds};
use warpsafe::Error;
use warpsafe::prelude::*;
use warpsafe_algo::Order::{Ascending, Descending};
use warpsafe_algo::{Algorithms, Function, mapped};

/// Element `i` is `i % PERIOD`, so each value comes `ROUNDS` times.
const PERIOD: usize = 251;
const ROUNDS: usize = 17_200_000;
const LEN: usize = PERIOD * ROUNDS;
const ROUND_SUM: usize = PERIOD * (PERIOD - 1) / 2;

#[kernel]
fn count_up(_: Block<256>, out: Output<[u8]>) {
    out.fill(|i| (i.0 % PERIOD) as u8);
}

#[kernel]
fn count_wrong<F: Fn(usize) -> usize + Function>(
    block: Block<256>,
    found: Global<[u8]>,
    expected: Closure<F>,
    wrong: Output<[usize]>,
) {
    wrong.atomic()[0]
        .add(found.each(block.grid()).filter(|&(i, value)| value != expected(i.0) as u8).count());
}

#[track_caller]
fn assert_each(
    device: &Device,
    found: &Buffer<[u8]>,
    expected: impl Fn(usize) -> usize + Function,
) -> Result {
    let mut wrong = device.zeros(1)?;
    device.launch(count_wrong, Launch::Blocks(4096), (found, expected, &mut wrong))?;
    assert_holds(device, &wrong, [0])
}

#[test]
#[ignore = "it needs a GPU with 16 GB"]
fn positions_do_not_wrap_at_32_bits() -> Result {
    const { assert!(LEN > 1 << 32) };
    let device = Device::gpu(0)?;
    let (algo, mut input, mut out) = (Algorithms::new(&device), device.zeros(LEN)?, device.zeros(LEN)?);
    device.launch(count_up, Launch::Blocks(4096), (&mut input,))?;

    assert_eq!(algo.sum(mapped(&input, usize::from))?.get()?, ROUNDS * ROUND_SUM);
    algo.inclusive_scan(&input, 0, u8::wrapping_add, &mut out)?;
    assert_each(&device, &out, |i| i / PERIOD * ROUND_SUM + i % PERIOD * (i % PERIOD + 1) / 2)?;

    device.clear(&mut out)?;
    assert_eq!(algo.select(&input, |x| x > 0, &mut out)?.get()?, LEN - ROUNDS);
    assert_each(&device, &out, |i| if i < LEN - ROUNDS { i % (PERIOD - 1) + 1 } else { 0 })?;

    let (mut counts, bin_of) = (device.zeros::<u64>(2)?, |x: u8| usize::from(x > 0));
    algo.histogram(&input, bin_of, &mut counts)?;
    assert_holds(&device, &counts, [ROUNDS as u64, (LEN - ROUNDS) as u64])?;
    assert!(matches!(
        algo.histogram(&input, bin_of, &mut device.zeros::<u32>(2)?),
        Err(Error::Argument { name: "counts", .. })
    ));

    algo.sort(&input, Ascending, &mut out)?;
    assert_each(&device, &out, |i| i / ROUNDS)?;

    let offsets = device.upload(&[0, LEN - PERIOD, LEN])?;
    let (segments, mut sums) = (algo.segments(&offsets)?, device.zeros(2)?);
    algo.segmented_reduce(mapped(&input, usize::from), &segments, 0, |a, b| a + b, &mut sums)?;
    assert_holds(&device, &sums, [(ROUNDS - 1) * ROUND_SUM, ROUND_SUM])?;
    algo.segmented_sort(&input, &segments, Descending, &mut out)?;
    assert_each(&device, &out, |i| if i < LEN - PERIOD { PERIOD - 1 - i / (ROUNDS - 1) } else { LEN - 1 - i })
}
