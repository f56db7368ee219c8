//! A global address has 64 bits, but it is put in a register of 32.

use warpsafe::prelude::*;

#[kernel]
fn prefetch(_: Block<32>, input: Global<[f32]>) {
    let address = input.as_raw().address();
    // SAFETY: a prefetch changes nothing.
    unsafe { warpsafe::ptx!("prefetch.global.L2 [{}];", in(u32) address, cpu {}) };
}

fn main() {}
