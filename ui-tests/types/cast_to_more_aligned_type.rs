//! Memory that is aligned to 4 bytes is viewed as records that need 16.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
    _pad: [i32; 3],
}

fn first_id(words: Shared<[i32]>) -> i32 {
    words.cast::<Cell>()[0].id
}

fn main() {}
