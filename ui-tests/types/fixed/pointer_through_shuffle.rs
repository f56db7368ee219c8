//! The value is shuffled, and each lane writes its own element.

use warpsafe::prelude::*;

#[kernel]
fn exchange(block: Block<32>, values: Output<[i32]>) {
    let (_, mut mine) = values.mine();
    *mine = block.warp().shuffle(*mine, 0);
}

fn main() {}
