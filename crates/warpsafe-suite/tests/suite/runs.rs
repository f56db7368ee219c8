//! Wide loads and stores of a team's tile, hints to the compiler, and memory as other types.

use crate::harness::{assert_holds, assert_mentions, failure, on_each_device};
use std::array::from_fn;
use warpsafe::prelude::*;
use warpsafe::{bits, compiled, settle};

/// Adds to each element the number of the thread that holds it, and to the last the padding that the warp saw.
#[kernel]
fn mark(block: Block<32>, input: Global<[u16]>, skip: usize, out: Output<[u16]>, pads: Output<[usize]>) {
    let (warp, len) = (block.warp(), input.len() - skip);
    input.prefetch(block.thread() * 64);
    let runs = input.slice(skip..input.len()).runs::<8, 2>(warp, u16::MAX);
    pads.set(Thread, runs.as_flattened().iter().filter(|&&element| element == u16::MAX).count());
    let marked = |element: u16| element.wrapping_add(settle(100 * block.thread() as u32) as u16);
    out.split_at(skip).1.chunk(warp, len.max(1)).1.set_runs(runs.map(|run| run.map(marked)));
}

#[test]
fn runs_are_dealt_in_turn_at_any_address_and_length() {
    assert_mentions(compiled(mark).unwrap().ptx, &["ld.global.nc.v4", "st.global.v4", "prefetch.global.L2"]);
    on_each_device(|device| {
        for (skip, len) in [(0, 512), (8, 264), (0, 0), (0, 301), (3, 512), (5, 1)] {
            let input = device.upload(&Vec::from_iter((0..skip + len).map(|i| i as u16)))?;
            let (mut out, mut pads) = (device.zeros(skip + len)?, device.zeros(32)?);
            device.launch(mark, Launch::Blocks(1), (&input, skip, &mut out, &mut pads))?;
            let marked = (0..len).map(|i| (skip + i + i / 8 % 32 * 100) as u16);
            assert_holds(device, &out, vec![0; skip].into_iter().chain(marked))?;
            assert_holds(device, &pads, (0..32).map(|t| (len..512).filter(|i| i / 8 % 32 == t).count()))?;
        }
        Ok(())
    });
}

#[kernel]
fn too_few(_: Block<32>, out: Output<[u8]>) {
    out.set_runs([[1; 2]]);
}

#[test]
fn too_few_runs_fail_the_launch() {
    on_each_device(|device| {
        let launched = device.launch(too_few, Launch::Blocks(1), (&mut device.zeros(65)?,));
        assert_eq!(
            failure(device, launched).message,
            "the team's runs hold 64 elements, but there are 65 to set"
        );
        Ok(())
    });
}

#[kernel]
fn through_shared(block: Block<32>, out: Output<[u64]>) {
    let mut tile = block.shared::<[u64; 128]>(|_| 0);
    block
        .sync(&mut tile)
        .set_runs::<2, 2>(from_fn(|r| from_fn(|v| ((r * 32 + block.thread()) * 2 + v) as u64)));
    out.set_runs(block.sync(&tile).runs::<4, 1>(block, 0));
}

#[test]
fn shared_memory_has_runs_too() {
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        device.launch(through_shared, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, 0..128)
    });
}

/// Reverses each four elements of a row where both matrices allow it.
#[kernel]
fn flip_quads(_: Block<32>, input: Global<Matrix<u32>>, out: Output<Matrix<u32>>) {
    match (input.try_cast_rows::<Vec4<u32>>(), out.try_cast_rows::<Vec4<u32>>()) {
        (Some(input), Ok(out)) => out.fill(|at| Vec4::from_fn(|i| input[at][3 - i])),
        (None, Err(out)) => out.fill(|_| 7),
        _ => {}
    }
}

#[test]
fn rows_are_cast_only_if_each_is_whole() {
    on_each_device(|device| {
        for (rows, cols) in [(3, 8), (4, 6)] {
            let input = device.upload(&Vec::from_iter(0..24))?.into_matrix(rows, cols)?;
            let mut out = device.zeros(24)?.into_matrix(rows, cols)?;
            device.launch(flip_quads, Launch::Blocks(1), (&input, &mut out))?;
            assert_holds(device, &out, (0..24).map(|i| if cols == 8 { i ^ 3 } else { 7 }))?;
        }
        Ok(())
    });
}

#[test]
fn a_recycled_buffer_keeps_its_bytes_and_its_room() {
    on_each_device(|device| {
        let words = [0x0403_0201_u32, 0x0807_0605];
        let buffer = device.upload(&words)?;
        let address = buffer.address();
        let mut bytes = buffer.recycle::<u8>(3).unwrap();
        assert_holds(device, &bytes, bits::bytes_of(&words)[..3].to_vec())?;
        device.clear(&mut bytes)?;
        let whole = bytes.recycle::<u32>(3).unwrap_err().recycle::<u64>(1).unwrap();
        assert_eq!(whole.address(), address);
        assert_holds(device, &whole, [0x0807_0605_0400_0000])
    });
}
