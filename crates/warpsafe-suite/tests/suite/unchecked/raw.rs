//! Raw pointers, uninitialised shared memory and the bare barrier.

use crate::harness::*;
use crate::listing::{barriers, functions, opcodes, outline};
use warpsafe::prelude::*;
use warpsafe::{RawGlobal, RawShared, compiled};

#[test]
fn a_reduction_is_ported_line_by_line() {
    #[kernel]
    fn sum(block: Block<128>, input: Global<[u32]>, out: Output<[u32]>) {
        let memory = block.shared_uninit::<[u32; 128]>();
        let (t, i, partial, out) = (block.thread(), block.grid().thread().0, memory.as_raw(), out.into_raw());
        // SAFETY: there is an output for each block, and a barrier follows each step.
        unsafe {
            partial.add(t).write(if i < input.len() { input.as_raw().add(i).read() } else { 0 });
            block.barrier();
            for stride in [64, 32, 16, 8, 4, 2, 1] {
                if t < stride {
                    partial.add(t).write(partial.add(t).read() + partial.add(t + stride).read());
                }
                block.barrier();
            }
            if t == 0 {
                out.add(block.index()).write(partial.read());
            }
        }
    }
    assert_eq!(barriers(compiled(sum)), (8, 0));
    on_each_device(|device| {
        let (values, mut out) = (Vec::from_iter(0..300), device.zeros(3)?);
        device.launch(sum, Launch::Threads(300), (&device.upload(&values)?, &mut out))?;
        assert_holds(device, &out, values.chunks(128).map(|chunk| chunk.iter().sum()))
    });
}

#[test]
fn a_raw_pointer_keeps_its_space_in_a_struct_across_a_call() {
    struct Ends {
        from: RawShared<u32>,
        to: RawGlobal<u32>,
    }
    #[inline(never)]
    unsafe fn copy(ends: Ends) {
        // SAFETY: passed on to the caller.
        unsafe { ends.to.write(ends.from.read()) }
    }
    #[kernel]
    fn reverse(block: Block<64>, out: Output<[u32]>) {
        let (t, tile) = (block.thread(), block.shared::<[u32; 64]>(|i| i as u32));
        let last = block.sync(&tile).as_raw().add(63);
        // SAFETY: both have an element for each thread.
        unsafe { copy(Ends { from: last.offset(-(t as isize)), to: out.into_raw().add(t) }) }
    }
    let functions = functions(compiled(reverse).unwrap().ptx);
    let copy = functions.iter().find(|function| function.is("copy")).unwrap();
    assert_eq!(Vec::from_iter(copy.own_accesses()), ["ld.shared", "st.global"]);
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(reverse, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..64).rev())
    });
}

#[test]
fn a_cast_pointer_moves_sixteen_bytes_at_once() {
    #[kernel]
    fn copy(block: Block<32>, input: Global<[u32]>, out: Output<[u32]>) {
        let (t, from, to) = (block.thread(), input.as_raw().cast::<Vec4<u32>>(), out.into_raw().cast());
        // SAFETY: buffers are aligned, and both have four words for each thread.
        unsafe { RawGlobal::write(to.add(t), from.add(31 - t).read()) }
    }
    let accesses = opcodes(compiled(copy), &["ld.global", "st.global"]);
    let is_wide = |opcode: &&str| opcode.ends_with("v4.b32") || opcode.ends_with("v2.b64");
    assert!(accesses.len() == 2 && accesses.iter().all(is_wide), "{accesses:?}");
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        device.launch(copy, Launch::Blocks(1), (&device.upload(&Vec::from_iter(0..128))?, &mut out))?;
        assert_holds(device, &out, (0..128).map(|i| i ^ 124))
    });
}

#[test]
fn raw_atomics_work_in_both_spaces() {
    #[kernel]
    fn count(block: Block<128>, out: Output<[u32]>) {
        let mut cell = block.shared::<[u32; 1]>(|_| 0);
        let (cell, out) = (block.sync(&mut cell).into_raw(), out.into_raw());
        // SAFETY: each has one element, which is only accessed atomically.
        unsafe {
            cell.atomic().add(1);
            block.barrier();
            out.atomic().add(cell.atomic().get());
        }
    }
    assert_eq!(outline(compiled(count), "shared"), "st | atom | ld");
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        device.launch(count, Launch::Blocks(3), (&mut out,))?;
        assert_holds(device, &out, [3 * 128 * 128])
    });
}

#[test]
fn memory_that_was_filled_by_hand_becomes_a_box() {
    #[kernel]
    fn scatter(block: Block<64>, out: Output<[usize]>) {
        let (t, memory) = (block.thread(), block.shared_uninit::<[usize; 64]>());
        // SAFETY: multiplying by 5 permutes the positions, so each element is written once.
        let tile = unsafe {
            memory.as_raw().add(5 * t % 64).write(t);
            memory.assume_init()
        };
        out.set(Thread, block.sync(&tile)[t]);
    }
    assert_eq!(outline(compiled(scatter), "shared"), "st | ld");
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(scatter, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..64).map(|t| 13 * t % 64))
    });
}

#[test]
fn uninitialised_dynamic_memory_lies_apart_from_the_rest() {
    #[kernel]
    fn mix(block: Block<64>, bytes: DynShared<u8>, words: DynShared<u64>, out: Output<[u64]>) {
        let (t, fixed) = (block.thread(), block.shared::<[u8; 3]>(|_| 200));
        let (bytes, words) = (bytes.uninit(), words.uninit());
        // SAFETY: both have an element for each thread, and a barrier precedes each read.
        let (byte, words) = unsafe {
            bytes.as_raw().add(t).write(t as u8);
            words.as_raw().add(t).write(1000 * t as u64);
            block.barrier();
            (bytes.as_raw().add(63 - t).read(), words.assume_init())
        };
        let (fixed, words) = block.sync((&fixed, &words));
        out.set(Thread, u64::from(byte) + u64::from(fixed[t % 3]) + words[t / 2]);
    }
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(mix, Launch::Blocks(1), (SharedLen(65), SharedLen(64), &mut out))?;
        assert_holds(device, &out, (0..64).map(|t| 63 - t + 200 + 1000 * (t / 2)))
    });
}

#[test]
fn raw_pointers_keep_two_large_allocations_apart() {
    #[kernel]
    fn two(block: Block<64>, out: Output<[[usize; 2]]>) {
        let (t, first) = (block.thread(), block.shared_uninit::<[usize; 2048]>());
        let a = first.as_raw();
        // SAFETY: each thread writes its own element, and reads another's after the barrier.
        unsafe {
            a.add(t).write(t);
            let second = block.shared_uninit::<[usize; 2048]>();
            second.as_raw().add(t).write(100 + t);
            block.barrier();
            out.set(Thread, [a.add(63 - t).read(), second.as_raw().add(63 - t).read()]);
        }
    }
    assert_eq!(compiled(two).unwrap().shared_bytes, 2 * 8 * 2048);
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(two, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..64).rev().map(|t| [t, 100 + t]))
    });
}

#[test]
fn a_sync_between_raw_accesses_is_kept() {
    #[kernel]
    fn reverse(block: Block<64>, scratch: Output<[usize]>, out: Output<[usize]>) {
        let (t, scratch, tile) = (block.thread(), scratch.into_raw(), block.shared::<[usize; 64]>(|i| i));
        // SAFETY: each thread writes its own element, and reads another's after the second `sync`.
        unsafe {
            scratch.add(t).write(block.sync(&tile)[t ^ 1]);
            block.sync(&tile);
            out.set(Thread, scratch.add(63 - t).read());
        }
    }
    assert_eq!(outline(compiled(reverse), "global"), "| st | ld st");
    on_each_device(|device| {
        let (mut scratch, mut out) = (device.zeros(64)?, device.zeros(64)?);
        device.launch(reverse, Launch::Blocks(1), (&mut scratch, &mut out))?;
        assert_holds(device, &out, (0..64).map(|t| t ^ 62))
    });
}

#[test]
fn a_bare_barrier_is_neither_removed_nor_checked() {
    #[kernel]
    fn wait(block: Block<64>, counts: Global<[u32]>, out: Output<[u32]>) {
        let count = counts[block.thread()];
        // SAFETY: all the counts are equal.
        unsafe {
            block.barrier();
            block.barrier();
            (0..count).for_each(|_| block.barrier());
        }
        out.set(Thread, count);
    }
    let (once, in_loops) = barriers(compiled(wait));
    assert!(once >= 2 && in_loops >= 1, "{once} and {in_loops}");
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(wait, Launch::Blocks(1), (&device.upload(&[3; 64])?, &mut out))?;
        assert_holds(device, &out, [3; 64])
    });
}

#[test]
fn a_warp_and_the_grid_have_bare_barriers_too() {
    #[kernel]
    fn pass(block: Block<64>, cells: Output<[usize]>) {
        let (i, cells) = (block.grid().thread().0, cells.into_raw());
        // SAFETY: there is a cell for each thread, and a barrier separates each read from each write.
        unsafe {
            let neighbour = cells.add(i ^ 31).read();
            block.warp().barrier();
            cells.add(i).write(neighbour);
            block.grid().barrier();
            let distant = cells.add((i + 64) % 256).read();
            block.grid().barrier();
            cells.add(i).write(distant);
        }
    }
    assert_eq!(opcodes(compiled(pass), &["bar.warp"]), ["bar.warp.sync"]);
    on_each_device(|device| {
        let mut cells = device.upload(&Vec::from_iter(0..256))?;
        device.launch(pass, Launch::Blocks(4), (&mut cells,))?;
        assert_holds(device, &cells, (0..256).map(|i| ((i + 64) % 256) ^ 31))
    });
}
