//! The kernel asks its caller for a promise, but `launch` is safe and makes none.

use warpsafe::prelude::*;

#[kernel]
unsafe fn first(_: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
    // SAFETY: the input is not empty.
    out.fill(|_| unsafe { input.as_raw().read() });
}

fn main() {}
