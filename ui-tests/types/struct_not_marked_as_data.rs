//! The struct is a parameter, but nothing has checked that it holds no pointer.

use warpsafe::prelude::*;

#[derive(Clone, Copy)]
struct Ramp {
    step: usize,
}

#[kernel]
fn fill(_: Block<32>, ramp: Ramp, out: Output<[usize]>) {
    out.fill(|i| ramp.step * i.0);
}

fn main() {}
