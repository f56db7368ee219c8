//! Shared memory through helper functions and structs.

use warpsafe::prelude::*;

fn one_to_ten(block: Block<32>) -> SharedBox<[i32; 10]> {
    block.shared(|i| i as i32 + 1)
}

fn squared(block: Block<32>, input: Shared<[i32; 10]>) -> SharedBox<[i32; 10]> {
    block.shared(|i| input[i] * input[i])
}

/// A shared array passed into and returned from helpers. Barriers: 2.
#[kernel]
pub fn squares(block: Block<32>, out: Output<[i32]>) {
    let numbers = one_to_ten(block);
    let squares = squared(block, block.sync(&numbers));
    let squares = block.sync(&squares);
    let (_, out) = out.chunk(block, 10);
    out.fill(|i| squares[i]);
}

fn copy_out(to: GlobalMut<[i32], Block<32>>, from: Shared<[i32]>) {
    to.fill(|i| from[i]);
}

fn copy_out_wrapper(to: GlobalMut<[i32], Block<32>>, from: Shared<[i32]>) {
    copy_out(to, from);
}

/// Dynamic shared memory through two helpers. Barriers: 1.
#[kernel]
pub fn iota(block: Block<32>, out: Output<[i32]>, room: DynShared<i32>) {
    let (start, out) = out.chunk(block, 32);
    let staged = room.init(|i| (start + i).0 as i32 + 1);
    copy_out_wrapper(out, block.sync(&staged));
}

/// A record with a 16-aligned field, as C++ lays it out.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
#[repr(C)]
#[layout(size = 128, align = 16)]
#[allow(missing_docs, reason = "only the layout matters")]
pub struct Particle {
    pub id: i32,
    #[layout(offset = 16)]
    pub cell: Vec4<i32>,
    pub motion: [[f32; 3]; 2],
    pub mass: f32,
    pub forces: [[f32; 3]; 4],
    pub charge: f32,
    pub tag: i32,
}

/// An aligned struct staged with a ragged last block. Barriers: 1.
#[kernel]
pub fn stage(block: Block<64>, data: Output<[Particle]>, room: DynShared<Particle>) {
    let mut data = data.chunk(block, 64).1.boxed();
    let input = block.sync(&data); // Removed: nothing has touched `data` yet.
    let staged = room.init(|i| input.get_or(i, Particle::default()));
    let (staged, out) = block.sync((&staged, &mut data));
    out.fill(|i| staged[i]);
}

/// Squares in place, through shared memory. Barriers: 1.
#[kernel]
pub fn square(block: Block<256>, data: Output<[i32]>) {
    let mut data = data.chunk(block, 256).1.boxed();
    let input = block.sync(&data);
    let tile = block.shared::<[i32; 256]>(|i| input.get_or(i, 0).pow(2));
    let (tile, out) = block.sync((&tile, &mut data));
    out.fill(|i| tile[i]);
}

struct Features<'a> {
    count: usize,
    ids: SharedMut<'a, [i32; 4]>,
}

impl Features<'_> {
    fn push(&mut self, id: i32) {
        self.ids[self.count] = id;
        self.count += 1;
    }
}

fn first(features: &Features) -> i32 {
    features.ids[0]
}

/// A struct that holds a thread's slice of shared memory. Barriers: 1.
#[kernel]
pub fn features(block: Block<128>, out: Output<[i32]>, room: DynShared<[i32; 4]>) {
    let mut ids = room.init(|_| [0; 4]);
    let (_, ids) = block.sync(&mut ids).mine();
    let mut features = Features { count: 0, ids };
    features.push(7);
    out.set(Thread, first(&features));
}
