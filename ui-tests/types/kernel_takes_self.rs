//! The kernel is a method, so it would get the address of a host object.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Ramp {
    step: usize,
}

impl Ramp {
    #[kernel]
    fn fill(&self, _: Block<32>, out: Output<[usize]>) {
        out.fill(|i| self.step * i.0);
    }
}

fn main() {}
