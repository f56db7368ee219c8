//! The branch makes the calls, so both are direct.

use warpsafe::prelude::*;

trait Test {
    fn passes(&self, warp: Warp, value: i32) -> bool;
}

struct Own;
struct Anyone;

impl Test for Own {
    fn passes(&self, _: Warp, value: i32) -> bool {
        value > 0
    }
}

impl Test for Anyone {
    fn passes(&self, warp: Warp, value: i32) -> bool {
        warp.any(value > 0)
    }
}

#[kernel]
fn apply(block: Block<32>, together: bool, input: Global<[i32]>, out: Output<[bool]>) {
    let (warp, value) = (block.warp(), input[block.thread()]);
    out.set(Thread, if together { Anyone.passes(warp, value) } else { Own.passes(warp, value) });
}

fn main() {}
