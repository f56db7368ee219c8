//! The position is worked out in 32 bits, so from row 65536 on it would wrap.

use warpsafe::prelude::*;

#[kernel]
fn copy_row(_: Block<256>, row: i32, table: Global<[u8]>, out: Output<[u8]>) {
    out.fill(|column| table[row * 32768 + column.0 as i32]);
}

fn main() {}
