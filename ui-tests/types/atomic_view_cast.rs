//! The atomic view is cast to plain numbers, whose loads would race with the atomics.

use warpsafe::prelude::*;

#[kernel]
fn count(_: Block<32>, counts: Output<[u32]>) {
    let counts = counts.atomic().cast::<i32>();
    assert!(counts[0] >= 0);
}

fn main() {}
