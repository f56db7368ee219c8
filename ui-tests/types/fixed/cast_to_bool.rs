//! Each byte is compared with zero.

use warpsafe::prelude::*;

#[kernel]
fn flags(_: Block<32>, bytes: Global<[u8]>, out: Output<[bool]>) {
    out.fill(|i| bytes[i] != 0);
}

fn main() {}
