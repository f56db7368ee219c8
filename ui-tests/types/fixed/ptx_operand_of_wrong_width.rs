//! The register has 64 bits.

use warpsafe::prelude::*;

#[kernel]
fn prefetch(_: Block<32>, input: Global<[f32]>) {
    let address = input.as_raw().address();
    // SAFETY: a prefetch changes nothing.
    unsafe { warpsafe::ptx!("prefetch.global.L2 [{}];", in(u64) address, cpu {}) };
}

fn main() {}
