//! The other side aligns the struct as an `i32`, but its vector needs 16 bytes.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
#[layout(align = 4)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
}

fn main() {}
