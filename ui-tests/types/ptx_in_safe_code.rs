//! Inline PTX can do anything, so it needs `unsafe`.

use warpsafe::prelude::*;

#[kernel]
fn lanes(block: Block<32>, out: Output<[u32]>) {
    let lane: u32;
    warpsafe::ptx!("mov.u32 {}, %laneid;", out(u32) lane, cpu { lane = block.warp().thread() as u32; });
    out.set(Thread, lane);
}

fn main() {}
