//! Bytes are viewed as `bool`, but only 0 and 1 are valid.

use warpsafe::prelude::*;

#[kernel]
fn flags(_: Block<32>, bytes: Global<[u8]>, out: Output<[bool]>) {
    out.fill(|i| bytes.cast::<bool>()[i]);
}

fn main() {}
