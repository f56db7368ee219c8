//! The other side adds up the fields to 20 bytes, and does not round up to the alignment of 16.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
#[layout(size = 20)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
}

fn main() {}
