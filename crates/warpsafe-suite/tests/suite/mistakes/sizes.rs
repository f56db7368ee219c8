//! Dynamic shared memory was too small, too large, or handed out twice.

use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe::{Error, compiled};

#[kernel]
fn reverse(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>, room: DynShared<i32>) {
    let (start, out) = out.chunk(block, 64);
    let mut slots = room.init(|_| 0);
    *block.sync(&mut slots).mine().1 = input[start + block.thread()];
    let slots = block.sync(&slots);
    out.fill(|t| slots[63 - t]);
}

#[test]
fn the_launch_gives_the_length_of_dynamic_memory() {
    on_each_device(|device| {
        let (input, mut out) = (device.upload(&Vec::from_iter(0..128))?, device.zeros(128)?);
        device.launch(reverse, Launch::Blocks(2), (&input, &mut out, SharedLen(64)))?;
        assert_holds(device, &out, (0..64).rev().chain((64..128).rev()))
    });
}

/// The whole block fails together, so a GPU need not trap.
#[test]
fn too_little_dynamic_memory_fails_the_launch() {
    in_child(&[], || {
        on_each_device(|device| {
            let (input, mut out) = (device.upload(&[1; 128])?, device.zeros(128)?);
            for len in [0, 63] {
                let launched = device.launch(reverse, Launch::Blocks(2), (&input, &mut out, SharedLen(len)));
                assert_mentions(
                    failure(device, launched),
                    &["each of 64 threads", &format!("there are {len}")],
                );
            }
            assert_holds(device, &out, [0; 128])
        });
    });
}

#[kernel]
fn total(block: Block<256>, room: DynShared<i32>, out: Output<[i32]>) {
    let (values, out) = (room.init(|j| j as i32 % 7), out.atomic());
    let values = block.sync(&values);
    let cell = block.shared::<[i32; 1]>(|_| values.iter().sum());
    let cell = block.sync(&cell);
    if block.thread() == 1 {
        out[0].set(cell[0]);
    }
}

#[test]
fn a_static_cell_counts_towards_the_opt_in_to_large_shared_memory() {
    assert_eq!(compiled(total).unwrap().shared_bytes, 4);
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        device.launch(total, Launch::Blocks(1), (SharedLen(12_288), &mut out))?;
        assert_holds(device, &out, [36_858])
    });
}

#[test]
fn a_static_cell_that_passes_the_limit_is_refused_with_both_sizes() {
    on_each_device(|device| {
        let (limit, mut out) = (device.properties().max_shared_bytes, device.zeros(1)?);
        let error = device.launch(total, Launch::Blocks(1), (SharedLen(limit / 4), &mut out)).unwrap_err();
        assert!(matches!(error, Error::Limit { .. }), "{error}");
        assert_mentions(error, &[&format!("{} bytes of shared memory", limit + 4), &limit.to_string()]);
        assert_usable(device)
    });
}

#[test]
fn two_dynamic_arrays_are_different_memory() {
    #[kernel]
    fn subtract(
        block: Block<32>,
        input: Global<[i32]>,
        a: DynShared<i32>,
        b: DynShared<i32>,
        out: Output<[i32]>,
    ) {
        let (a, b) = (a.init(|t| input[t] + 1), b.init(|t| input[t]));
        let (a, b) = block.sync((&a, &b));
        out.chunk(block, 4).1.fill(|t| a[t] - b[t]);
    }
    on_each_device(|device| {
        let (input, mut out) = (device.upload(&[5, 6, 7, 8])?, device.zeros(4)?);
        device.launch(subtract, Launch::Blocks(1), (&input, SharedLen(4), SharedLen(4), &mut out))?;
        assert_holds(device, &out, [1; 4])
    });
}
