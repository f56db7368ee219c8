//! A kernel crate for the target `nvptx64-nvidia-cuda`, with the whole gallery.
#![cfg_attr(target_arch = "nvptx64", no_std, feature(asm_experimental_arch))]

use warpsafe::prelude::*;
pub use warpsafe_examples as gallery;

#[inline(never)]
fn multiples(block: Block<64>, factor: u32) -> SharedBox<[u32; 64]> {
    block.shared(|i| factor * i as u32)
}

#[inline(never)]
fn both(block: Block<64>, factor: u32) -> [SharedBox<[u32; 64]>; 2] {
    [multiples(block, factor), multiples(block, 10 * factor)]
}

#[kernel]
pub fn four_boxes(block: Block<64>, out: Output<[[u32; 4]]>) {
    let ([a, b], [c, d]) = (both(block, 1), both(block, 100));
    let ((a, b), (c, d)) = (block.sync((&a, &b)), block.sync((&c, &d)));
    out.set(Thread, [a, b, c, d].map(|values| values[63 - block.thread()]));
}

#[kernel(blocks_per_processor = 2)]
pub fn warp_boxes(block: Block<64>, out: Output<[u32]>) {
    let warp = block.warp();
    let values = warp.shared::<[u32; 32]>(|_| block.thread() as u32);
    let mut reversed = warp.sync(&values)[31 - warp.thread()];
    // SAFETY: it only computes.
    unsafe {
        warpsafe::ptx!("brev.b32 {0}, {0};", inout(u32) reversed, cpu { reversed = reversed.reverse_bits() });
    }
    out.set(Thread, reversed);
}

#[kernel]
pub fn across_blocks(block: Block<64>, data: Output<[u32]>) {
    let (grid, mut data) = (block.grid(), data.boxed());
    let input = grid.sync(&data);
    let value = input[input.len() - 1 - grid.thread().0];
    grid.sync(&mut data).set(Thread, value);
}

#[kernel]
pub fn every_atomic(block: Block<64>, words: Output<[i64]>, bytes: Output<[u8]>, sum: Output<[f32]>) {
    let (t, words) = (block.thread(), words.atomic());
    let value = t as i64 - 20;
    words[0].add(value);
    words[1].sub(value);
    words[2].min(value);
    words[3].max(value);
    words[4].and(!(1 << (t / 2)));
    words[5].or(1 << (t / 2));
    words[6].xor(value * value);
    words[7].update(|old| old + 3);
    words[8].swap(5);
    let bytes = bytes.atomic();
    bytes[t].set(bytes[t].get() ^ t as u8);
    sum.atomic()[0].add(t as f32);
}
