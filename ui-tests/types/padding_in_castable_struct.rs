//! A struct with padding is marked for casting, which would let a kernel read uninitialised bytes.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
}

fn main() {}
