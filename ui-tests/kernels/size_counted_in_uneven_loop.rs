//! The count starts at 0 and grows by 1 in every thread, but each thread stops at its own time.

use warpsafe::prelude::*;

#[kernel]
fn mark(block: Block<64>, text: Global<Matrix<u8>>) {
    let mut len = 0;
    while text[(block.thread(), len)] != 0 {
        len += 1;
    }
    let mut marks = block.shared::<[u8; 64]>(|_| 0);
    let (used, _) = block.sync(&mut marks).split_at(len);
    used.fill(|_| 1);
}

fn main() {}
