//! A `Constant` travels with the launch, which has no room for a table of 8 KiB.

use warpsafe::prelude::*;

#[kernel]
fn look_up(_: Block<64>, table: Constant<[f32; 2048]>, out: Output<[f32]>) {
    out.fill(|i| table[i.0 % 2048]);
}

fn main() {}
