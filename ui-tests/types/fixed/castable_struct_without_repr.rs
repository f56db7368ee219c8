//! `#[repr(C)]` fixes the order.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C)]
struct Edge {
    from: u32,
    to: u32,
}

fn main() {}
