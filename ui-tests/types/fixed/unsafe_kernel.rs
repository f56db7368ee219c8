//! The kernel checks what it needs, and makes the promise itself.

use warpsafe::prelude::*;

#[kernel]
fn first(_: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
    assert!(!input.is_empty());
    // SAFETY: the input is not empty.
    out.fill(|_| unsafe { input.as_raw().read() });
}

fn main() {}
