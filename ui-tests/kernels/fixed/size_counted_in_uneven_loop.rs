//! All threads of the block count along the same row.

use warpsafe::prelude::*;

#[kernel]
fn mark(block: Block<64>, text: Global<Matrix<u8>>) {
    let mut len = 0;
    while text[(block.index(), len)] != 0 {
        len += 1;
    }
    let mut marks = block.shared::<[u8; 64]>(|_| 0);
    let (used, _) = block.sync(&mut marks).split_at(len);
    used.fill(|_| 1);
}

fn main() {}
