//! A lane's write pointer is shuffled to its neighbour, so two lanes would own one element.

use warpsafe::prelude::*;

#[kernel]
fn exchange(block: Block<32>, values: Output<[i32]>) {
    let (_, mine) = values.mine();
    let mut other = block.warp().shuffle(mine, 0);
    *other = 1;
}

fn main() {}
