//! Every thread gets its own copy of a local array, and this one takes 4 MiB.

use warpsafe::prelude::*;

#[kernel]
fn distinct(_: Block<64>, keys: Global<[u32]>, out: Output<[u32]>) {
    let mut seen = [0; 1 << 20];
    keys.iter().for_each(|&key| seen[key as usize] = 1);
    out.fill(|i| seen[i.0]);
}

fn main() {}
