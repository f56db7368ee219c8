//! The parameter is spelled `Output`, but it is a plain `&mut` that every thread would hold.

use warpsafe::prelude::*;

type Output<'a, T> = &'a mut T;

#[kernel]
fn clear(_: Block<32>, out: Output<[i32]>) {
    out.fill(0);
}

fn main() {}
