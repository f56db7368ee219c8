//! The scope and the order of atomics, and hand-offs between blocks.

use crate::harness::*;
use crate::listing::{opcodes, outline, own_opcodes};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use warpsafe::prelude::*;
use warpsafe::{Compiled, compiled};
use warpsafe_examples::reductions::block_reduce;

/// The scopes of the kernel's atomic operations, apart from those that report a failure.
fn scopes(kernel: Result<Compiled>) -> Vec<&'static str> {
    let scope = |opcode: &'static str| opcode.split('.').find(|part| ["cta", "gpu", "sys"].contains(part));
    let mut opcodes = own_opcodes(kernel);
    opcodes
        .retain(|opcode| ["atom.", "red.", "ld.relaxed", "st.relaxed"].iter().any(|s| opcode.starts_with(s)));
    // PTX's default is the device.
    opcodes.into_iter().map(|opcode| scope(opcode).unwrap_or("gpu")).collect()
}

#[test]
fn a_blocks_scoped_atomics_cover_only_the_block() {
    #[kernel]
    fn count(block: Block<128>, out: Output<[u32]>) {
        let (t, cells) = (block.thread() as u32, out.chunk(block, 4).1.scoped_atomic());
        cells[0].add(t);
        cells[1].max(t);
        cells[2].set(7);
        cells[3].update(|old| old + 2);
    }
    let scopes = scopes(compiled(count));
    assert!(scopes.len() >= 5 && scopes.iter().all(|&scope| scope == "cta"), "{scopes:?}");
    on_each_device(|device| {
        let mut out = device.zeros(12)?;
        device.launch(count, Launch::Blocks(3), (&mut out,))?;
        assert_holds(device, &out, [127 * 64, 127, 7, 256].repeat(3))
    });
}

#[test]
fn scoped_atomics_on_floats_and_in_a_warps_memory_cover_only_the_block() {
    #[kernel]
    fn count(block: Block<64>, out: Output<[f32]>) {
        out.chunk(block.warp(), 1).1.scoped_atomic()[0].add(block.thread() as f32);
    }
    assert_eq!(scopes(compiled(count)), ["cta"]);
    on_each_device(|device| {
        let mut out = device.zeros(4)?;
        device.launch(count, Launch::Blocks(2), (&mut out,))?;
        assert_holds(device, &out, [496.0, 1520.0, 496.0, 1520.0])
    });
}

#[test]
fn the_grids_atomics_cover_the_device() {
    #[kernel]
    fn count(_: Block<64>, plain: Output<[u32]>, scoped: Output<[u32]>) {
        plain.atomic()[0].add(1);
        scoped.scoped_atomic()[0].add(2);
    }
    assert_eq!(scopes(compiled(count)), ["gpu", "gpu"]);
    on_each_device(|device| {
        let (mut plain, mut scoped) = (device.zeros(1)?, device.zeros(1)?);
        device.launch(count, Launch::Blocks(40), (&mut plain, &mut scoped))?;
        assert_holds(device, &plain, [2560])?;
        assert_holds(device, &scoped, [5120])
    });
}

/// Cell 0 is the flag, and cell 1 the message.
macro_rules! fences {
    ($($test:ident: |$cells:ident| $body:expr => $outline:literal;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn $test(_: Block<32>, cells: Output<[u32]>) {
                let $cells = cells.atomic().slice(0..2);
                $body;
            }
            assert_eq!(outline(compiled($test), "global"), $outline);
        }
    )*};
}
fences! {
    relaxed_has_no_fence: |cells| cells[1].store(cells[0].load(Relaxed), Relaxed) => "ld st";
    release_has_a_fence_before: |cells| cells[0].store(1, Release) => "fence st";
    acquire_has_a_fence_after: |cells| cells[1].set(cells[0].load(Acquire)) => "ld fence st";
    both_have_two: |cells| cells[1].set(cells[0].ordered(AcqRel, |flag| flag.add(1))) => "fence atom fence st";
}

#[test]
fn sequential_consistency_has_the_strong_fence() {
    #[kernel]
    fn store(_: Block<32>, cells: Output<[u32]>) {
        cells.atomic()[0].store(1, SeqCst);
    }
    assert!(opcodes(compiled(store), &["fence."]).contains(&"fence.sc.gpu"));
}

/// Each block waits only for one that has already drawn a ticket, and so is running.
#[test]
fn a_message_passes_along_a_chain_of_blocks() {
    const BLOCKS: usize = 200;
    #[kernel]
    fn relay(block: Block<32>, state: Output<[usize]>, messages: Output<[[usize; 4]]>) {
        let (state, messages) = (state.atomic(), messages.atomic());
        let (tickets, turn) = (&state[0], &state[1]);
        if block.thread() == 0 {
            let ticket = tickets.add(1);
            while turn.load(Acquire) != ticket {}
            messages[ticket + 1].set(messages[ticket].get().map(|word| word + ticket));
            turn.store(ticket + 1, Release);
        }
    }
    on_each_device(|device| {
        let (mut state, mut messages) = (device.zeros(2)?, device.upload(&[[1, 2, 3, 4]; BLOCKS + 1])?);
        device.launch(relay, Launch::Blocks(BLOCKS), (&mut state, &mut messages))?;
        assert_holds(device, &messages, (0..=BLOCKS).map(|n| [1, 2, 3, 4].map(|w| w + (0..n).sum::<usize>())))
    });
}

#[test]
fn a_lock_guards_an_update_that_is_not_atomic() {
    #[kernel]
    fn count(block: Block<64>, cells: Output<[u32]>) {
        let cells = cells.atomic();
        let (lock, total) = (&cells[0], &cells[1]);
        if block.warp().thread() == 0 {
            while lock.ordered(Acquire, |lock| lock.compare_exchange(0, 1)).is_err() {}
            total.set(total.get() + 1);
            lock.store(0, Release);
        }
    }
    on_each_device(|device| {
        let mut cells = device.zeros(2)?;
        device.launch(count, Launch::Blocks(100), (&mut cells,))?;
        assert_holds(device, &cells, [0, 200])
    });
}

/// Counts the blocks that receive the values, and sums what they receive.
#[kernel]
fn gather(block: Block<32>, seed: u64, parts: HandOff<(u8, u64)>, out: Output<[u64]>) {
    let (out, value) = (out.atomic(), seed + block.grid().thread().0 as u64);
    if let Some(parts) = parts.give(block, (1, value)) {
        let mine = parts.each(block).map(|(_, (one, value))| u64::from(one) + value).sum();
        let total = block_reduce(block, mine, |a: u64, b| a + b);
        if block.thread() == 0 {
            out[0].add(1);
            out[1].add(total);
        }
    }
}

fn check_gather(device: &Device, blocks: u64, launches: u64) -> Result {
    let (mut parts, mut outs) = (device.upload(&vec![(0, 0); blocks as usize])?, Vec::new());
    for seed in 0..launches {
        outs.push(device.zeros(2)?);
        device.launch(
            gather,
            Launch::Blocks(blocks as usize),
            (seed, &mut parts, outs.last_mut().unwrap()),
        )?;
    }
    let total = |seed: u64| (0..blocks).map(|block| 1 + seed + 32 * block).sum();
    outs.iter().zip(0..).try_for_each(|(out, seed)| assert_holds(device, out, [1, total(seed)]))
}

#[test]
fn a_hand_off_works_for_more_blocks_than_can_run_at_once() {
    on_each_device(|device| {
        check_gather(device, device.occupancy(gather, 0)?.resident_blocks as u64 * 2 + 1, 2)
    });
}

#[test]
fn a_hand_off_starts_afresh_in_each_launch() {
    on_each_device(|device| [1, 2, 37].into_iter().try_for_each(|blocks| check_gather(device, blocks, 12)));
}

#[test]
fn a_hand_off_has_a_fence_on_each_side_of_its_counter() {
    assert_mentions(outline(compiled(gather), "global"), &["fence atom fence"]);
}

#[test]
fn a_hand_off_needs_one_element_for_each_block() {
    on_each_device(|device| {
        let (mut parts, mut out) = (device.upload(&[(0, 0); 4])?, device.zeros(2)?);
        for blocks in [3, 5] {
            let error = device.launch(gather, Launch::Blocks(blocks), (0, &mut parts, &mut out)).unwrap_err();
            assert_mentions(error, &["`HandOff`", &format!("needs {blocks} elements"), "there are 4"]);
        }
        assert_holds(device, &out, [0, 0])
    });
}
