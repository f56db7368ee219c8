//! The cast comes first, so all access is atomic.

use warpsafe::prelude::*;

#[kernel]
fn count(_: Block<32>, counts: Output<[u32]>) {
    let counts = counts.cast::<i32>().atomic();
    assert!(counts[0].get() >= 0);
}

fn main() {}
