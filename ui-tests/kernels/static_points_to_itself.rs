//! A ring of statics is a cycle of addresses, which PTX cannot write down.

use warpsafe::prelude::*;

struct Link(u32, &'static Link);
static RING: [Link; 2] = [Link(7, &RING[1]), Link(8, &RING[0])];

#[kernel]
fn walk(_: Block<64>, out: Output<[u32]>) {
    out.fill(|i| (0..i.0).fold(&RING[0], |link, _| link.1).0);
}

fn main() {}
