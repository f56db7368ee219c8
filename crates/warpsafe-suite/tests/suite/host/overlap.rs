//! Work that cannot race does not wait. One stream stands at a gate that only the host can open.
#![allow(unsafe_code)]

use super::*;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// It gives up after some seconds, so that a needless wait fails the test.
#[kernel]
fn stand_at(_: Block<32>, gate: Output<[u32]>) {
    let gate = gate.atomic();
    gate[1].set((0..1 << 22).any(|_| gate[0].get() != 0).into());
}

/// `work` must return while a GPU's `stream` is still at the gate. It gets the way to send the stream there.
fn with_gate(stream: &Device, work: impl FnOnce(&mut dyn FnMut() -> Result) -> Result) -> Result {
    if !stream.is_gpu() {
        return work(&mut || Ok(()));
    }
    let mut gate = stream.pinned::<u32>(2)?;
    // SAFETY: it is host memory, and the kernel's accesses are atomic too.
    let flag = unsafe { AtomicU32::from_ptr(gate.address() as *mut u32) };
    stream.occupancy(stand_at, 0)?;
    work(&mut || stream.launch(stand_at, Launch::Blocks(1), (&mut gate,)))?;
    flag.store(1, SeqCst);
    assert_eq!(*gate.open()?, [1, 1], "the work waited for the gate");
    Ok(())
}

// Another test's call to the driver could wait for the whole GPU, so each has a process of its own.
#[test]
fn readers_and_separate_parts_do_not_wait_for_each_other() {
    in_child(&[], || {
        on_streams(|device, a, b| {
            let (input, mut out) = (counting(device, LEN)?, device.upload(&[0; 2 * LEN])?);
            let (mut front, mut back) = out.split_at_mut(LEN);
            with_gate(a, |stop| {
                stop()?;
                a.launch(add, FOUR, (0, &input, &mut front))?;
                b.launch(add, FOUR, (LEN as i32, &input, &mut back))?;
                b.synchronize()
            })?;
            assert_holds(device, &out, 0..2 * LEN as i32)
        });
    });
}

#[test]
fn a_pipeline_waits_for_its_own_buffer_and_not_for_the_whole_stream() {
    in_child(&[], || {
        on_streams(|device, a, b| {
            let (mut data, mut host) = (device.zeros(LEN)?, device.pinned(LEN)?);
            a.launch(bump, FOUR, (1, &mut data))?;
            b.copy(&data, &mut host)?;
            with_gate(a, |stop| {
                a.launch(bump, FOUR, (1, &mut data))?;
                stop()?;
                b.copy(&data, &mut host)?;
                assert_same(&host.open()?, &[2; LEN]);
                Ok(())
            })
        });
    });
}
