//! The memory is declared with a type that is aligned as the records are.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C)]
struct Cell {
    corner: Vec4<i32>,
    id: i32,
    _pad: [i32; 3],
}

fn first_id(words: Shared<[Vec4<i32>]>) -> i32 {
    words.cast::<Cell>()[0].id
}

fn main() {}
