//! A field fills the padding.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
    _pad: [u8; 12],
}

fn main() {}
