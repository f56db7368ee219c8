//! Pointers are stored in shared memory, where every thread could pick them up.

use warpsafe::prelude::*;

#[kernel]
fn rows(block: Block<32>, input: Global<Matrix<i32>>) {
    let _rows = block.shared::<[Global<[i32]>; 32]>(|i| input.row(i));
}

fn main() {}
