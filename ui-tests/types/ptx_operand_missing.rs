//! The template has three operands, but only two are given.

use warpsafe::prelude::*;

#[kernel]
fn double(_: Block<32>, x: u32, out: Output<[u32]>) {
    let sum: u32;
    // SAFETY: it writes only its output.
    unsafe { warpsafe::ptx!("add.u32 {}, {}, {};", out(u32) sum, in(u32) x) };
    out.set(Thread, sum);
}

fn main() {}
