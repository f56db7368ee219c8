//! The flag is a byte.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C)]
struct Pixel {
    level: u8,
    is_edge: u8,
}

fn main() {}
