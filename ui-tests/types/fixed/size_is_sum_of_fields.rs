//! Both sides round the size up to the alignment.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
#[layout(size = 32)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
}

fn main() {}
