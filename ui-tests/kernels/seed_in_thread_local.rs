//! A `thread_local!` belongs to a thread of the host, not to a thread of the GPU.

use std::cell::Cell;
use warpsafe::prelude::*;

thread_local!(static SEED: Cell<u32> = const { Cell::new(1) });

#[kernel]
fn noise(_: Block<64>, out: Output<[u32]>) {
    out.fill(|i| SEED.replace(i.0 as u32));
}

fn main() {}
