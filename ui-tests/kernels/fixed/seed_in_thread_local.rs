//! Each thread keeps its state in a variable.

use warpsafe::prelude::*;

#[kernel]
fn noise(_: Block<64>, out: Output<[u32]>) {
    let mut seed = 1;
    out.fill(|i| std::mem::replace(&mut seed, i.0 as u32));
}

fn main() {}
