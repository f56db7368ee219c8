//! The struct is to be cast from bytes, but not every byte is a `bool`.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C)]
struct Pixel {
    level: u8,
    is_edge: bool,
}

fn main() {}
