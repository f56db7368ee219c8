//! A barrier is there exactly where it orders something.

use crate::harness::*;
use crate::listing::{barriers, outline};
use warpsafe::compiled;
use warpsafe::prelude::*;

#[test]
fn a_read_after_a_read_needs_none() {
    #[kernel]
    fn twice(block: Block<64>, out: Output<[usize]>) {
        let tile = block.shared::<[usize; 64]>(|i| i * i);
        let first = block.sync(&tile)[63 - block.thread()];
        out.set(Thread, first + block.sync(&tile)[block.thread() / 2]);
    }
    assert_eq!(barriers(compiled(twice)), (1, 0));
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(twice, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..64_usize).map(|t| (63 - t).pow(2) + (t / 2).pow(2)))
    });
}

#[test]
fn one_serves_for_two_boxes_that_were_filled_before_it() {
    #[kernel]
    fn both(block: Block<64>, out: Output<[usize]>) {
        let (a, b) = (block.shared::<[usize; 64]>(|i| i), block.shared::<[usize; 64]>(|i| 100 * i));
        out.set(Thread, block.sync(&a)[63 - block.thread()] + block.sync(&b)[block.thread() / 2]);
    }
    assert_eq!(barriers(compiled(both)), (1, 0));
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(both, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..64).map(|t| 63 - t + 100 * (t / 2)))
    });
}

#[test]
fn a_write_after_a_read_keeps_its_own() {
    #[kernel]
    fn reverse_twice(block: Block<256>, out: Output<[usize]>) {
        let mut tile = block.shared::<[usize; 256]>(|i| i);
        let mirrored = block.sync(&tile)[255 - block.thread()];
        block.sync(&mut tile).set(Thread, 2 * mirrored);
        out.set(Thread, block.sync(&tile)[255 - block.thread()]);
    }
    assert_eq!(outline(compiled(reverse_twice), "shared"), "st | ld | st | ld");
    on_each_device(|device| {
        let mut out = device.zeros(256)?;
        device.launch(reverse_twice, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..256).map(|t| 2 * t))
    });
}

#[test]
fn two_atomic_phases_on_one_box_stay_apart() {
    #[kernel]
    fn phases(block: Block<256>, out: Output<[u32]>) {
        let mut cells = block.shared::<[u32; 2]>(|_| 0);
        block.sync(&mut cells).atomic()[0].add(1);
        out.set(Thread, block.sync(&mut cells).atomic()[0].max(7));
    }
    assert_eq!(outline(compiled(phases), "shared"), "st | atom | atom");
    on_each_device(|device| {
        let mut out = device.zeros(256)?;
        device.launch(phases, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, [256; 256])
    });
}

/// The second `sync` opens a box that nobody has written since the first, so it is there only for
/// the atomics on either side.
#[test]
fn two_atomic_phases_on_other_memory_stay_apart() {
    #[kernel]
    fn phases(block: Block<256>, counter: Output<[u32]>, out: Output<[u32]>) {
        let (counter, weights) = (counter.atomic(), block.shared::<[u32; 256]>(|i| i as u32));
        counter[0].add(block.sync(&weights)[255 - block.thread()]);
        block.sync(&weights);
        out.set(Thread, counter[0].get());
    }
    assert_eq!(outline(compiled(phases), "global"), "| atom | ld st");
    on_each_device(|device| {
        let (mut counter, mut out) = (device.zeros(1)?, device.zeros(256)?);
        device.launch(phases, Launch::Blocks(1), (&mut counter, &mut out))?;
        assert_holds(device, &out, [255 * 256 / 2; 256])
    });
}

/// The first warp is slow to read, so the others would refill the tile under it.
#[test]
fn an_allocation_in_a_loop_begins_with_one() {
    #[kernel]
    fn rounds(block: Block<256>, count: usize, reads: Global<[usize]>, out: Output<[usize]>) {
        let mut total = 0;
        for round in 0..count {
            let tile = block.shared::<[usize; 256]>(|_| round);
            let tile = block.sync(&tile);
            total += (0..reads[block.warp().index()]).map(|k| tile[255 - k % 256]).sum::<usize>();
        }
        out.set(Thread, total);
    }
    assert_eq!(barriers(compiled(rounds)), (0, 2));
    assert_mentions(outline(compiled(rounds), "shared"), &["| st |"]);
    on_each_device(|device| {
        let (reads, mut out) = (device.upload(&[500, 1, 1, 1, 1, 1, 1, 1])?, device.zeros(256)?);
        device.launch(rounds, Launch::Blocks(1), (10, &reads, &mut out))?;
        assert_holds(device, &out, (0..256).map(|t| if t < 32 { 500 * 45 } else { 45 }))
    });
}

#[test]
fn global_memory_that_a_block_writes_and_reads_back_has_one() {
    #[kernel]
    fn reverse(block: Block<256>, scratch: Output<[usize]>, out: Output<[usize]>) {
        let mut scratch = scratch.chunk(block, 256).1.boxed();
        block.sync(&mut scratch).set(Thread, block.thread());
        out.set(Thread, block.sync(&scratch).get_or(255 - block.thread(), 0));
    }
    assert_eq!(outline(compiled(reverse), "global"), "st | ld st");
    on_each_device(|device| {
        let (mut scratch, mut out) = (device.zeros(512)?, device.zeros(512)?);
        device.launch(reverse, Launch::Blocks(2), (&mut scratch, &mut out))?;
        assert_holds(device, &out, (0..512).map(|i| 255 - i % 256))
    });
}
