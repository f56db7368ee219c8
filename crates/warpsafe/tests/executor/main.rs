//! The CPU executor is sound by itself. This package has no build script, so no build check sees
//! these kernels, as none sees those of a doc test.
#![forbid(unsafe_code)]

mod divergence;
mod escapes;

use warpsafe::prelude::*;
use warpsafe::{Error, Kernel, KernelFailure};

/// Runs `blocks` blocks over one element for each thread.
fn run(kernel: impl Kernel<(Block<64>, Output<'static, [u32]>)>, blocks: usize) -> Result<Vec<u32>, Error> {
    let device = Device::cpu();
    let mut out = device.zeros(64 * blocks)?;
    device.launch(kernel, Launch::Blocks(blocks), (&mut out,))?;
    device.download(&out)
}

/// The launch must fail with a message that has all the `parts`, and leave the executor usable.
#[track_caller]
fn assert_fails(result: Result<Vec<u32>, Error>, parts: &[&str]) -> KernelFailure {
    let Err(Error::Kernel(failure)) = result else {
        panic!("expected a kernel's failure, but got {result:?}")
    };
    assert!(parts.iter().all(|part| failure.message.contains(part)), "{failure} lacks one of {parts:?}");
    assert_eq!(run(reverse, 2), Ok((0..64).rev().cycle().take(128).collect()));
    *failure
}

#[kernel]
fn reverse(block: Block<64>, out: Output<[u32]>) {
    let tile = block.shared::<[u32; 64]>(|i| i as u32);
    out.set(Thread, block.sync(&tile)[63 - block.thread()]);
}

#[test]
fn no_build_check_has_run() {
    assert!(matches!(warpsafe::compiled(reverse), Err(Error::NotCompiled { .. })));
}
