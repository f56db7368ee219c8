//! The kernel counts in a static, but the host would read another copy of it.

use std::sync::atomic::{AtomicU32, Ordering};
use warpsafe::prelude::*;

static NEGATIVE: AtomicU32 = AtomicU32::new(0);

#[kernel]
fn count(block: Block<64>, input: Global<[i32]>) {
    if input.get_or(block.grid().thread(), 0) < 0 {
        NEGATIVE.fetch_add(1, Ordering::Relaxed);
    }
}

fn main() {}
