//! Both sides align the struct as its vector.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
#[layout(align = 16)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
}

fn main() {}
