//! All lanes open the box, and the first reads it.

use warpsafe::prelude::*;

#[kernel]
fn totals(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let warp = block.warp();
    let values = warp.shared::<[i32; 32]>(|_| input[block.grid().thread()]);
    let values = warp.sync(&values);
    let total = if warp.thread() == 0 { values.iter().sum() } else { 0 };
    out.set(warp, total);
}

fn main() {}
