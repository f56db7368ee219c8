//! Boxes share memory if they are never live together, and only then.

use crate::harness::*;
use crate::listing::{barriers, outline};
use warpsafe::prelude::*;
use warpsafe::{Kernel, compiled};

const THREADS: usize = 128;

fn filled<const N: usize>(block: Block<THREADS>, seed: u32) -> SharedBox<[u32; N]> {
    block.shared(|i: usize| seed + i as u32)
}

/// The sum of the words that the thread at the other end of the block wrote.
fn share(t: usize, words: &[u32]) -> u32 {
    words.iter().skip(THREADS - 1 - t).step_by(THREADS).sum()
}

fn phase<const N: usize>(block: Block<THREADS>, seed: u32) -> u32 {
    share(block.thread(), &block.sync(&filled::<N>(block, seed)))
}

/// Each thread must output its share of a box of each length and seed.
#[track_caller]
fn check<const N: usize>(
    kernel: impl Kernel<(Block<THREADS>, Output<'static, [[u32; N]]>)>,
    bytes: usize,
    boxes: [(u32, u32); N],
) {
    assert_eq!(compiled(kernel).unwrap().shared_bytes, bytes);
    let words = boxes.map(|(len, seed)| Vec::from_iter(seed..seed + len));
    on_each_device(|device| {
        let mut out = device.zeros(2 * THREADS)?;
        device.launch(kernel, Launch::Blocks(2), (&mut out,))?;
        assert_holds(device, &out, (0..2 * THREADS).map(|i| words.each_ref().map(|w| share(i % THREADS, w))))
    });
}

/// The second box's barrier frees the first box, so the third takes its place at no cost.
#[test]
fn a_small_box_is_reused_where_that_needs_no_barrier() {
    #[kernel]
    fn three(block: Block<THREADS>, out: Output<[[u32; 3]]>) {
        out.set(Thread, [phase::<256>(block, 1), phase::<256>(block, 1000), phase::<256>(block, 5000)]);
    }
    assert_eq!(barriers(compiled(three)), (3, 0));
    check(three, 2 * 1024, [(256, 1), (256, 1000), (256, 5000)]);
}

#[test]
fn a_large_box_is_reused_after_a_barrier() {
    #[kernel]
    fn two(block: Block<THREADS>, out: Output<[[u32; 2]]>) {
        out.set(Thread, [phase::<4096>(block, 1), phase::<3000>(block, 9000)]);
    }
    assert_eq!(outline(compiled(two), "shared"), "st | ld | st | ld");
    check(two, 4 * 4096, [(4096, 1), (3000, 9000)]);
}

/// Together they are more than any GPU has.
#[test]
fn boxes_over_48_kib_follow_one_another() {
    #[kernel]
    fn five(block: Block<THREADS>, out: Output<[[u32; 5]]>) {
        let phase = |seed| phase::<14_000>(block, seed);
        out.set(Thread, [phase(1), phase(20), phase(300), phase(4000), phase(50_000)]);
    }
    check(five, 56_000, [1, 20, 300, 4000, 50_000].map(|seed| (14_000, seed)));
}

#[test]
fn the_arms_of_a_branch_share_memory() {
    #[kernel]
    fn either(block: Block<THREADS>, out: Output<[[u32; 1]]>) {
        let is_first = block.index() == 0;
        out.set(Thread, [if is_first { phase::<512>(block, 1) } else { phase::<512>(block, 2) - 4 }]);
    }
    check(either, 2048, [(512, 1)]);
}

#[test]
fn boxes_that_are_live_together_lie_apart() {
    #[kernel]
    fn three(block: Block<THREADS>, out: Output<[[u32; 3]]>) {
        let (a, b, c) = (filled::<4096>(block, 1), filled::<2048>(block, 9000), filled::<4>(block, 50_000));
        let (t, (a, b, c)) = (block.thread(), block.sync((&a, &b, &c)));
        out.set(Thread, [share(t, &a), share(t, &b), share(t, &c)]);
    }
    check(three, 4 * (4096 + 2048 + 4), [(4096, 1), (2048, 9000), (4, 50_000)]);
}

#[test]
fn a_box_outlasts_the_short_lived_ones_around_it() {
    #[kernel]
    fn nested(block: Block<THREADS>, out: Output<[[u32; 3]]>) {
        let kept = filled::<2048>(block, 1);
        let (first, second) = (phase::<4096>(block, 9000), phase::<4096>(block, 50_000));
        out.set(Thread, [share(block.thread(), &block.sync(&kept)), first, second]);
    }
    check(nested, 4 * (2048 + 4096), [(2048, 1), (4096, 9000), (4096, 50_000)]);
}

/// Only a plain slice, deep in an iterator, still refers to the first box.
#[test]
fn a_reference_keeps_a_box_live() {
    #[kernel]
    fn borrowed(block: Block<THREADS>, out: Output<[[u32; 2]]>) {
        let first = filled::<4096>(block, 1);
        let first = block.sync(&first);
        let words = first.iter().skip(THREADS - 1 - block.thread()).step_by(THREADS);
        let second = phase::<4096>(block, 9000);
        out.set(Thread, [words.sum(), second]);
    }
    check(borrowed, 2 * 4 * 4096, [(4096, 1), (4096, 9000)]);
}

#[test]
fn a_box_that_is_filled_from_another_lies_apart_from_it() {
    #[kernel]
    fn copy(block: Block<THREADS>, out: Output<[[u32; 1]]>) {
        let backwards = block.shared::<[u32; 4096]>(|i| 4096 - i as u32);
        let backwards = block.sync(&backwards);
        let forwards = block.shared::<[u32; 4096]>(|i| backwards[4095 - i]);
        out.set(Thread, [share(block.thread(), &block.sync(&forwards))]);
    }
    check(copy, 2 * 4 * 4096, [(4096, 1)]);
}

#[test]
fn a_box_that_is_read_in_every_round_is_live_in_all_of_the_loop() {
    #[kernel]
    fn rounds(block: Block<THREADS>, out: Output<[[u32; 2]]>) {
        let (kept, mut shares) = (filled::<4096>(block, 1), [0; 2]);
        for _ in 0..block.grid().blocks() {
            shares = [share(block.thread(), &block.sync(&kept)), phase::<4096>(block, 9000)];
        }
        out.set(Thread, shares);
    }
    check(rounds, 2 * 4 * 4096, [(4096, 1), (4096, 9000)]);
}
