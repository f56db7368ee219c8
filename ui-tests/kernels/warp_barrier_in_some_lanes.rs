//! Only the first lane reads the warp's box, but all lanes must reach the barrier that opens it.

use warpsafe::prelude::*;

#[kernel]
fn totals(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let warp = block.warp();
    let values = warp.shared::<[i32; 32]>(|_| input[block.grid().thread()]);
    let total = if warp.thread() == 0 { warp.sync(&values).iter().sum() } else { 0 };
    out.set(warp, total);
}

fn main() {}
