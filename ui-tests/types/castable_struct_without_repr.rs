//! The struct is to be cast from words, but Rust may put its fields in any order.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Bits)]
struct Edge {
    from: u32,
    to: u32,
}

fn main() {}
