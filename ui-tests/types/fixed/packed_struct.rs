//! Unpacked, it takes 32 bytes, and every vector in an array is aligned.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
}

fn main() {}
