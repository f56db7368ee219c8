//! Blocks that are numbered as they start, so that each may wait for the one before.

use crate::harness::{assert_holds, assert_mentions, failure, on_each_device};
use warpsafe::compiled;
use warpsafe::prelude::*;

#[inline(never)]
fn index_apart(block: Block<64>) -> usize {
    block.index()
}

#[kernel(in_order)]
fn relay(block: Block<64>, extra: DynShared<usize>, sums: Output<[usize]>) {
    let (sums, extra) = (sums.atomic(), extra.init(|_| index_apart(block)));
    let index = block.sync(&extra)[0];
    if block.thread() == 0 {
        while index > 0 && sums[index - 1].get() == 0 {}
        sums[block.index()].set(index.checked_sub(1).map_or(0, |before| sums[before].get()) + index + 1);
    }
}

#[test]
fn each_launch_numbers_its_blocks_from_zero() {
    assert_mentions(compiled(relay).unwrap().ptx, &["atom.relaxed.gpu.global.inc.u32"]);
    on_each_device(|device| {
        [5000, 1, 77].into_iter().try_for_each(|blocks| {
            let mut sums = device.zeros(blocks)?;
            device.launch(relay, Launch::Blocks(blocks), (SharedLen(3), &mut sums))?;
            assert_holds(device, &sums, (1..=blocks).map(|n| n * (n + 1) / 2))
        })
    });
}

#[kernel(in_order)]
fn number(block: Block<32>, bad: usize, out: Output<[usize]>) {
    assert!(block.index() != bad);
    out.set(block, block.index());
}

#[test]
fn a_failure_names_the_number_and_does_not_shift_the_next_launch() {
    on_each_device(|device| {
        let mut out = device.zeros(300)?;
        assert_eq!(
            failure(device, device.launch(number, Launch::Blocks(300), (123_usize, &mut out))).block,
            123
        );
        device.launch(number, Launch::Blocks(300), (300_usize, &mut out))?;
        assert_holds(device, &out, 0..300)
    });
}
