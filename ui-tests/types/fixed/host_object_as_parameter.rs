//! The kernel is given the buffer.

use warpsafe::prelude::*;

struct Model {
    ids: Buffer<[i32]>,
}

#[kernel]
fn number(_: Block<32>, ids: Output<[i32]>) {
    ids.fill(|i| i.0 as i32);
}

fn main() {}
