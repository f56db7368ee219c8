//! The record holds the values.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Found {
    count: usize,
    numbers: [i32; 10],
}

fn main() {}
