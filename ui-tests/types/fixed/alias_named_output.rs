//! The alias names warpsafe's `Output`.

use warpsafe::prelude::*;

type Output<'a, T> = warpsafe::Output<'a, T>;

#[kernel]
fn clear(_: Block<32>, out: Output<[i32]>) {
    out.fill(|_| 0);
}

fn main() {}
