//! The struct holds the values themselves.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Filter {
    radius: usize,
    weights: [f32; 3],
}

fn main() {}
