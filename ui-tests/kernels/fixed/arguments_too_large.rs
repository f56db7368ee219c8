//! The table is in a buffer.

use warpsafe::prelude::*;

#[kernel]
fn look_up(_: Block<64>, table: Global<[f32]>, out: Output<[f32]>) {
    out.fill(|i| table[i.0 % 2048]);
}

fn main() {}
