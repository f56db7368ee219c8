//! Every kind of divergence ends the launch with an error that says so.

use crate::{assert_fails, run};
use std::mem::swap;
use warpsafe::prelude::*;

/// Two boxes.
fn boxes(block: Block<64>) -> [SharedBox<[u32; 64]>; 2] {
    [block.shared(|_| 0), block.shared(|_| 1)]
}

/// Each test is a kernel in which `$odd` holds for one thread, warp or block. It runs with that one
/// first, in the middle and last, since the executor goes by whoever comes first.
macro_rules! diverging {
    ($members:expr, |$block:ident| $member:expr; $($test:ident: |$odd:ident, $out:pat_param| $body:block => $parts:expr;)*) => {$(
        #[test]
        fn $test() {
            for culprit in $members {
                let kernel = move |$block: Block<64>, $out: Output<[u32]>| {
                    let $odd = $member == culprit;
                    $body
                };
                assert_eq!(assert_fails(run(kernel, 3), &$parts).file, file!());
            }
        }
    )*};
}

const DIFFERENT: &str = "with different memory or sizes";

diverging! {
    [0, 37, 63], |block| block.thread();

    a_thread_skips_a_barrier: |odd, _| {
        let [a, _] = boxes(block);
        if !odd {
            block.sync(&a);
        }
    } => ["the block diverged", "did not reach the `sync`"];

    only_one_thread_reaches_a_barrier: |odd, _| {
        let [a, _] = boxes(block);
        if odd {
            block.sync(&a);
        }
    } => ["the block diverged", "did not reach the `sync`"];

    a_thread_goes_round_a_loop_once_more: |odd, _| {
        let [a, _] = boxes(block);
        (0..3 + u32::from(odd)).for_each(|_| _ = block.sync(&a));
    } => ["the block diverged", "did not reach the `sync`"];

    threads_reach_different_barriers: |odd, out| {
        let [a, _] = boxes(block);
        out.set(Thread, if odd { block.sync(&a)[0] } else { block.sync(&a)[1] });
    } => ["the block diverged", "is at a `sync`, but another reached the `sync` at", file!()];

    threads_open_different_boxes: |odd, _| {
        let [mut a, mut b] = boxes(block);
        if odd {
            swap(&mut a, &mut b);
        }
        block.sync((&a, &mut b));
    } => ["the block diverged", "`sync`", DIFFERENT];

    one_thread_writes_where_the_others_read: |odd, _| {
        let [mut a, _] = boxes(block);
        if odd { _ = block.sync(&mut a) } else { _ = block.sync(&a) }
    } => ["the block diverged", "`sync`"];

    threads_divide_different_views: |odd, _| {
        let [mut a, mut b] = boxes(block);
        let (a, b) = block.sync((&mut a, &mut b));
        (if odd { a } else { b }).fill(|_| 2);
    } => ["the block diverged", "`fill`", DIFFERENT];

    fill_meets_read_in_shared_memory: |odd, _| {
        let [mut a, _] = boxes(block);
        let a = block.sync(&mut a);
        if odd { a.fill(|_| 2) } else { _ = a.read() }
    } => ["the block diverged", "`fill`", "`read`"];

    fill_meets_read_in_global_memory: |odd, out| {
        let (_, out) = out.chunk(block, 64);
        if odd { out.fill(|_| 2) } else { _ = out.read() }
    } => ["the block diverged", "`fill`", "`read`"];

    atomic_meets_each: |odd, out| {
        if odd { _ = out.atomic() } else { _ = out.each() }
    } => ["the grid diverged", "`atomic`", "`each`"];

    threads_ask_for_different_chunk_lengths: |odd, out| {
        out.chunk(block, 64).1.chunk(Thread, 1 + usize::from(odd)).1.fill(|_| 1);
    } => ["the block diverged", "`chunk`", DIFFERENT];

    threads_ask_for_different_strides: |odd, out| {
        _ = out.chunk(block, 64).1.groups::<2>(1 << u32::from(odd));
    } => ["the block diverged", "`groups`", DIFFERENT];

    threads_split_at_different_places: |odd, out| {
        out.chunk(block, 64).1.split_at(usize::from(odd));
    } => ["the block diverged", "`split_at`", DIFFERENT];

    a_thread_skips_an_allocation: |odd, _| {
        if !odd {
            boxes(block);
        }
    } => ["the block diverged", "did not reach the shared allocation"];

    a_thread_skips_a_division: |odd, out| {
        let (_, out) = out.chunk(block, 64);
        if !odd {
            out.fill(|_| 1);
        }
    } => ["the block diverged", "did not reach the `fill`"];

    a_lane_skips_a_shuffle: |odd, _| {
        if !odd {
            block.warp().shuffle_xor(1, 1);
        }
    } => ["the warp diverged", "did not reach the shuffle"];

    a_lane_skips_a_shuffle_and_waits_for_the_block: |odd, _| {
        let [a, _] = boxes(block);
        if !odd {
            block.warp().shuffle_xor(1, 1);
        }
        block.sync(&a);
    } => ["the warp diverged", "did not reach the shuffle"];

    a_vote_meets_a_shuffle: |odd, _| {
        if odd { block.warp().ballot(true) } else { block.warp().shuffle(1, 0) };
    } => ["the warp diverged", "vote", "shuffle"];

    a_lane_skips_its_warps_barrier: |odd, _| {
        let lanes = block.warp().shared::<[u32; 32]>(|_| 0);
        if !odd {
            block.warp().sync(&lanes);
        }
    } => ["the warp diverged", "did not reach the `sync`"];

    a_thread_skips_a_grid_barrier: |odd, out| {
        let out = out.boxed();
        if !odd {
            block.grid().sync(&out);
        }
    } => ["the grid diverged", "did not reach the `sync`"];
}

diverging! {
    [0, 1], |block| block.warp().index();

    a_warp_skips_the_blocks_barrier: |odd, _| {
        let [a, _] = boxes(block);
        if !odd {
            block.sync(&a);
        }
    } => ["the block diverged", "did not reach the `sync`"];

    one_warp_waits_for_the_block_and_the_other_for_the_grid: |odd, out| {
        let ([a, _], out) = (boxes(block), out.boxed());
        if odd { _ = block.sync(&a) } else { _ = block.grid().sync(&out) }
    } => ["diverged", "did not reach the `sync`"];
}

diverging! {
    [0, 1, 2], |block| block.index();

    a_block_skips_a_grid_division: |odd, out| {
        if !odd {
            out.fill(|_| 1);
        }
    } => ["the grid diverged", "did not reach the `fill`"];

    blocks_ask_for_different_chunk_lengths: |odd, out| {
        out.chunk(block, 64 + usize::from(odd)).1.fill(|_| 1);
    } => ["the grid diverged", "`chunk`", DIFFERENT];

    one_block_reads_what_the_others_fill: |odd, out| {
        if odd { _ = out.read() } else { out.fill(|_| 1) }
    } => ["the grid diverged", "`fill`", "`read`"];

    a_block_skips_a_grid_barrier: |odd, out| {
        let out = out.boxed();
        if !odd {
            block.grid().sync(&out);
        }
    } => ["the grid diverged", "did not reach the `sync`"];

    a_block_passes_one_more_grid_barrier: |odd, out| {
        let out = out.boxed();
        (0..2 + u32::from(odd)).for_each(|_| _ = block.grid().sync(&out));
    } => ["the grid diverged", "did not reach the `sync`"];
}

#[test]
fn the_failure_names_the_thread_that_skipped_and_the_line_that_it_skipped() {
    let line = line!() + 4;
    let kernel = |block: Block<64>, _: Output<[u32]>| {
        let [a, _] = boxes(block);
        if (block.index(), block.thread()) != (2, 37) {
            block.sync(&a);
        }
    };
    let failure = assert_fails(run(kernel, 3), &["the block diverged"]);
    assert_eq!((failure.block, failure.thread, failure.line), (2, 37, line));
}

#[test]
fn a_thread_that_differs_is_stopped_before_it_writes() {
    let kernel = |block: Block<64>, out: Output<[u32]>| {
        let len = if block.thread() == 1 { 2 } else { 1 };
        out.chunk(Thread, len).1.fill(|_| len as u32);
    };
    let device = Device::cpu();
    let mut out = device.zeros(64).unwrap();
    let launched = device.launch(kernel, Launch::Blocks(1), (&mut out,));
    assert_fails(launched.map(|()| Vec::new()), &["the grid diverged", DIFFERENT]);
    assert!(!device.download(&out).unwrap().contains(&2));
}

#[test]
fn a_block_skips_a_hand_off() {
    let kernel = |block: Block<64>, parts: HandOff<u32>| {
        if block.index() != 1 {
            parts.give(block, 1);
        }
    };
    let device = Device::cpu();
    let launched = device.launch(kernel, Launch::Blocks(3), (&mut device.zeros(3).unwrap(),));
    assert_fails(launched.map(|()| Vec::new()), &["the grid diverged", "did not reach the hand-off"]);
}

/// The build refuses these, since a GPU has one address for each allocation. The CPU has no such limit.
#[test]
fn boxes_from_one_allocation_that_are_live_together_are_different_memory() {
    let kernel = |block: Block<64>, out: Output<[u32]>| {
        let [a, b] = std::array::from_fn(|k| block.shared::<[u32; 64]>(|_| 1 + k as u32));
        let (a, b) = block.sync((&a, &b));
        out.set(Thread, 10 * a[0] + b[0]);
    };
    assert_eq!(run(kernel, 1), Ok(vec![12; 64]));
}
