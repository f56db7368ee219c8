//! Packing makes this 20 bytes, so the 16-aligned vector of the next one in an array is misaligned.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, packed)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
}

fn main() {}
