//! The position is worked out in 64 bits.

use warpsafe::prelude::*;

#[kernel]
fn copy_row(_: Block<256>, row: i32, table: Global<[u8]>, out: Output<[u8]>) {
    out.fill(|column| table[row as usize * 32768 + column.0]);
}

fn main() {}
