//! The struct of arguments holds a reference, which would point into the host's memory.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Filter {
    radius: usize,
    weights: &'static [f32; 3],
}

fn main() {}
