//! CUDA's classic faults, ported line by line. A comment names each line that the checker must point at.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each is wrong on purpose")]

use crate::Case;
use std::sync::atomic::Ordering::AcqRel;
use warpsafe::prelude::*;
use warpsafe::{Error, RawShared, fence};

const ONE: Launch = Launch::Blocks(1);

fn of<T: DeviceCopy>(device: &Device, len: u32, element: impl Fn(u32) -> T) -> Result<Buffer<[T]>, Error> {
    device.upload(&Vec::from_iter((0..len).map(element)))
}

pub const ALL: &[Case] = &[
    ("early_return", |d| {
        d.launch(early_return, Launch::Blocks(2), (&of(d, 40, |i| 7 * i % 23)?, &mut d.zeros(5)?))
    }),
    ("zero_then_add", |d| d.launch(zero_then_add, ONE, (&of(d, 128, |i| i * i % 8)?, &mut d.zeros(8)?))),
    ("reused_tile", |d| d.launch(reused_tile, ONE, (&of(d, 768, |i| i as f32)?, &mut d.zeros(768)?))),
    ("warp_in_step", |d| d.launch(warp_in_step, ONE, (&of(d, 64, |i| i as f32 + 1.0)?, &mut d.zeros(1)?))),
    ("never_zeroed", |d| d.launch(never_zeroed, ONE, (3.0, &mut d.zeros(1)?))),
    ("short_input", |d| d.launch(short_input, ONE, (&of(d, 5, |i| i as f32 + 1.0)?, &mut d.zeros(1)?))),
    ("stale_partials", |d| d.launch(stale_partials, ONE, (&of(d, 50, |i| i + 1)?, &mut d.zeros(2)?))),
    ("plain_add", |d| d.launch(plain_add, Launch::Blocks(6), (&of(d, 24, |i| i as f32)?, &mut d.zeros(8)?))),
    ("relax_in_place", |d| {
        d.launch(relax_in_place, Launch::Blocks(2), (&mut of(d, 8, |i| (i * i) as f32)?,))
    }),
    ("no_acquire", |d| last_block_adds(d, false)),
    ("past_the_tile", |d| d.launch(past_the_tile, Launch::Blocks(2), (SharedLen(256), &mut d.zeros(512)?))),
    ("odd_word", |d| d.launch(odd_word, ONE, (&d.upload(&[1_u16, 2, 3])?, &mut d.zeros(1)?))),
];

#[kernel]
fn early_return(block: Block<32>, input: Global<[u32]>, out: Output<[u32]>) {
    let (slots, out) = (block.shared_uninit::<[u32; 32]>(), out.into_raw());
    let (slots, t, GridIndex(i)) = (slots.as_raw(), block.thread(), block.grid().thread());
    if i >= input.len() {
        return;
    }
    unsafe {
        slots.add(t).write(input[i]);
        block.barrier(); // early_return
        if t % 8 == 0 {
            out.add(i / 8).write((t..t + 8).fold(0, |max, k| slots.add(k).read().max(max)));
        }
    }
}

#[kernel]
fn zero_then_add(block: Block<128>, input: Global<[u32]>, out: Output<[u32]>) {
    let (bins, out) = (block.shared_uninit::<[u32; 8]>(), out.into_raw());
    let (bins, t) = (bins.as_raw(), block.thread());
    unsafe {
        if t < 8 {
            bins.add(t).write(0); // zero_then_add
        }
        bins.add(input[t] as usize).atomic().add(1); // zero_then_add
        block.barrier();
        if t < 8 {
            out.add(t).write(bins.add(t).read());
        }
    }
}

#[kernel]
fn reused_tile(block: Block<256>, input: Global<[f32]>, out: Output<[f32]>) {
    let (tile, out) = (block.shared_uninit::<Tile<f32, 16, 16>>(), out.into_raw());
    let (tile, (r, c)) = (tile.as_raw(), block.thread_2d::<16, 16>());
    for m in 0..3 {
        unsafe {
            tile.add(16 * r + c).write(input[256 * m + 16 * r + c]); // reused_tile
            block.barrier();
            out.add(256 * m + 16 * r + c).write(tile.add(16 * c + r).read()); // reused_tile
        }
    }
}

#[kernel]
fn warp_in_step(block: Block<64>, x: Global<[f32]>, out: Output<[f32]>) {
    let (slots, out) = (block.shared_uninit::<[f32; 64]>(), out.into_raw());
    let (slots, t) = (slots.as_raw(), block.thread());
    unsafe {
        slots.add(t).write(2.0 * x[t]);
        block.barrier();
        for s in [32, 16, 8, 4, 2, 1] {
            if t < s {
                let sum = slots.add(t).read() + slots.add(t + s).read(); // warp_in_step
                slots.add(t).write(sum); // warp_in_step
            }
        }
        if t == 0 {
            out.write(slots.read());
        }
    }
}

#[kernel]
fn never_zeroed(block: Block<32>, x: f64, out: Output<[f64]>) {
    let (slots, out) = (block.shared_uninit::<[f64; 4]>(), out.into_raw());
    if block.thread() == 0 {
        unsafe {
            slots.as_raw().write(slots.as_raw().read() + x); // never_zeroed
            out.write(slots.as_raw().read());
        }
    }
}

#[kernel]
fn short_input(block: Block<32>, a: Global<[f32]>, out: Output<[f32]>) {
    let (slots, out) = (block.shared_uninit::<[f32; 8]>(), out.into_raw());
    let (slots, t) = (slots.as_raw(), block.thread());
    unsafe {
        if t < 5 {
            slots.add(t).write(a[t] * (a[t] + 5.0));
        }
        block.barrier();
        for s in [4, 2, 1] {
            if t < s {
                slots.add(t).write(slots.add(t).read() + slots.add(t + s).read()); // short_input
            }
            block.barrier();
        }
        if t == 0 {
            out.write(slots.read());
        }
    }
}

/// On a GPU, both calls get the same four slots.
fn block_sum(block: Block<128>, value: u32, len: usize) -> u32 {
    let (slots, warp) = (block.shared_uninit::<[u32; 4]>(), block.warp());
    let partial = [16, 8, 4, 2, 1].into_iter().fold(value, |sum, by| sum + warp.shuffle_xor(sum, by));
    unsafe {
        if warp.thread() == 0 && block.thread() < len {
            slots.as_raw().add(warp.index()).write(partial);
        }
        block.barrier();
        let each = (0..4).map(|k| slots.as_raw().add(k).read()); // stale_partials
        let sum = if block.thread() == 0 { each.sum() } else { 0 };
        block.barrier();
        sum
    }
}

#[kernel]
fn stale_partials(block: Block<128>, b: Global<[u32]>, out: Output<[u32]>) {
    let sums = [block_sum(block, 1, 128), block_sum(block, b.get_or(block.thread(), 0), b.len())];
    let out = out.into_raw().cast::<[u32; 2]>();
    if block.thread() == 0 {
        unsafe { out.write(sums) };
    }
}

#[kernel]
fn plain_add(block: Block<32>, g: Global<[f32]>, totals: Output<[f32]>) {
    let (j, c) = (block.index(), block.thread());
    let total = totals.into_raw().add(j % 2 * 4 + c);
    if c < 4 {
        unsafe { total.write(total.read() + g[4 * j + c]) }; // plain_add
    }
}

#[kernel]
fn relax_in_place(block: Block<32>, x: Output<[f32]>) {
    let (x, i) = (x.into_raw(), 4 * block.index() + block.thread());
    if block.thread() < 4 {
        unsafe {
            let at = |k: usize| if k < 8 { x.add(k).read() } else { 0.0 }; // relax_in_place
            x.add(i).write((2.0 + at(i.wrapping_sub(1)) + at(i + 1)) / 2.0); // relax_in_place
        }
    }
}

pub fn last_block_adds(device: &Device, acquires: bool) -> Result<(), Error> {
    let (input, mut partials, mut words) = (of(device, 256, |i| i)?, device.zeros(4)?, device.zeros(2)?);
    device.launch(no_acquire, Launch::Blocks(4), (acquires, &input, &mut partials, &mut words))
}

/// The first word counts the blocks, and the second is the total.
#[kernel]
fn no_acquire(
    block: Block<64>,
    acquires: bool,
    input: Global<[u32]>,
    partials: Output<[u32]>,
    words: Output<[u32]>,
) {
    let (partials, words) = (partials.into_raw(), words.atomic());
    if block.thread() == 0 {
        let sum = input[64 * block.index()..][..64].iter().sum();
        unsafe { partials.add(block.index()).write(sum) }; // no_acquire
        fence(AcqRel);
        if words[0].add(1) == 3 {
            if acquires {
                fence(AcqRel);
            }
            words[1].set((0..4).map(|k| unsafe { partials.add(k).read() }).sum()); // no_acquire
        }
    }
}

#[kernel]
fn past_the_tile(block: Block<256>, room: DynShared<u32>, out: Output<[u32]>) {
    let memory = room.uninit();
    let (tile, GridIndex(i)): (RawShared<u32>, _) = (memory.as_raw(), block.grid().thread());
    unsafe {
        tile.add(i).write(1); // past_the_tile
        block.barrier();
        out.into_raw().add(i).write(tile.add(i).read());
    }
}

#[kernel]
fn odd_word(block: Block<32>, halves: Global<[u16]>, out: Output<[u32]>) {
    let out = out.into_raw();
    if block.thread() == 0 {
        unsafe { out.write(halves.as_raw().add(1).cast::<u32>().read()) }; // odd_word
    }
}
