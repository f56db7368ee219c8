use warpsafe::prelude::*;

struct Link(u32, usize);
static RING: [Link; 2] = [Link(7, 1), Link(8, 0)];

#[kernel]
fn walk(_: Block<64>, out: Output<[u32]>) {
    out.fill(|i| (0..i.0).fold(&RING[0], |link, _| &RING[link.1]).0);
}

fn main() {}
