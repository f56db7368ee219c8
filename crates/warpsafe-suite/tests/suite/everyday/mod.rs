//! Correct kernels in everyday style. That they build shows that the checks raise no false alarm.
//!
//! Each has one value for each thread, and is compared with a function of its block's values.
#![allow(clippy::chunks_exact_to_as_chunks, reason = "it is how people write")]

mod abstractions;
mod boxes;
mod branches;
mod iterators;
mod loops;
mod positions;
mod warps;

use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe::{Kernel, compiled};
use warpsafe_examples::reductions::{block_reduce, warp_reduce};

const BLOCKS: usize = 3;

type Input = Global<'static, [u32]>;
type Out = Output<'static, [u32]>;

/// From 1 to 99.
fn values() -> Vec<u32> {
    Random(7).many(64 * BLOCKS, |random| 1 + random.below(99))
}

fn expected(reference: impl Fn(&[u32], usize) -> u32) -> Vec<u32> {
    let values = values();
    (0..values.len()).map(|i| reference(&values[i - i % 64..][..64], i % 64)).collect()
}

/// Thread `t` of a block whose values are `x` must output `reference(x, t)`.
#[track_caller]
fn check(kernel: impl Kernel<(Block<64>, Input, Out)>, reference: impl Fn(&[u32], usize) -> u32) {
    compiled(kernel).unwrap();
    on_each_device(|device| {
        let (input, mut out) = (device.upload(&values())?, device.zeros(64 * BLOCKS)?);
        device.launch(kernel, Launch::Blocks(BLOCKS), (&input, &mut out))?;
        assert_holds(device, &out, expected(&reference))
    });
}

/// As [`check`], once for each of the `arguments`.
#[track_caller]
fn check_with<A: DeviceCopy>(
    kernel: impl Kernel<(Block<64>, Input, A, Out)>,
    arguments: &[A],
    reference: impl Fn(&[u32], usize, A) -> u32,
) {
    compiled(kernel).unwrap();
    on_each_device(|device| {
        arguments.iter().try_for_each(|&argument| {
            let (input, mut out) = (device.upload(&values())?, device.zeros(64 * BLOCKS)?);
            device.launch(kernel, Launch::Blocks(BLOCKS), (&input, argument, &mut out))?;
            assert_holds(device, &out, expected(|x, t| reference(x, t, argument)))
        })
    });
}

/// The calling thread's value.
fn own(block: Block<64>, input: Global<[u32]>) -> u32 {
    input[block.grid().thread()]
}

/// The values of the calling thread's block.
fn ours<'a>(block: Block<64>, input: Global<'a, [u32]>) -> Global<'a, [u32]> {
    input.slice(64 * block.index()..64 * (block.index() + 1))
}

/// The `value` of the thread `by` places further on. It holds an allocation and a barrier.
fn rotate<T: DeviceCopy>(block: Block<64>, value: T, by: usize) -> T {
    let values = block.shared::<[T; 64]>(|_| value);
    block.sync(&values)[(block.thread() + by) % 64]
}

fn block_sum(block: Block<64>, value: u32) -> u32 {
    block_reduce(block, value, |a, b| a + b)
}

fn block_max(block: Block<64>, value: u32) -> u32 {
    block_reduce(block, value, u32::max)
}

fn warp_sum(warp: Warp, value: u32) -> u32 {
    warp_reduce(warp, value, |a, b| a + b)
}

// The rest is for the references.

fn at(x: &[u32], position: usize) -> u32 {
    x[position % x.len()]
}

fn sum(x: &[u32]) -> u32 {
    x.iter().sum()
}

fn max(x: &[u32]) -> u32 {
    *x.iter().max().unwrap()
}

/// The values of thread `t`'s warp.
fn lanes(x: &[u32], t: usize) -> &[u32] {
    &x[t - t % 32..][..32]
}
