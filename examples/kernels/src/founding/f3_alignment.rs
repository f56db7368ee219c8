//! F3: records with a 16-aligned field go through dynamic shared memory.
//!
//! If one side forgets to round the size up to the alignment, every record but the first is
//! misaligned. Here both sides share one definition, and `#[layout]` holds it to what C++ has.

use warpsafe::prelude::*;

/// A record whose fields end at byte 116.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
#[repr(C)]
#[layout(size = 128, align = 16)]
#[allow(missing_docs, reason = "only the layout matters")]
pub struct Particle {
    pub id: i32,
    #[layout(offset = 16)]
    pub cell: Vec4<i32>,
    pub motion: [Vec3<f32>; 2],
    #[layout(offset = 56)]
    pub mass: f32,
    pub forces: [Vec3<f32>; 4],
    pub charge: f32,
    #[layout(offset = 112)]
    pub tag: i32,
}

/// The small form, whose fields end at byte 20.
#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
#[repr(C)]
#[layout(size = 32, align = 16)]
#[allow(missing_docs, reason = "only the layout matters")]
pub struct TaggedCell {
    pub cell: Vec4<i32>,
    #[layout(offset = 16)]
    pub tag: i32,
}

/// Takes the records to shared memory and back, as many for each block as `room` holds. Barriers: 1.
#[kernel]
pub fn stage(block: Block<64>, data: Output<[Particle]>, room: DynShared<Particle>) {
    let mut data = data.chunk(block, room.len()).1.boxed();
    let input = block.sync(&data); // Removed: nothing has touched `data` yet.
    let staged = room.init(|i| input.get_or(i, Particle::default()));
    let (staged, out) = block.sync((&staged, &mut data));
    out.fill(|i| staged[i]);
}

/// The same for any record, into a second buffer. Barriers: 1.
#[kernel]
pub fn stage_copy<T: DeviceCopy + Default>(
    block: Block<64>,
    input: Global<[T]>,
    out: Output<[T]>,
    room: DynShared<T>,
) {
    let (start, out) = out.chunk(block, room.len());
    let staged = room.init(|i| input.get_or(start + i, T::default()));
    let staged = block.sync(&staged);
    out.fill(|i| staged[i]);
}
