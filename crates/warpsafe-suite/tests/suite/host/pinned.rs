//! Copies in the background, from memory that the host may touch at any time.

use super::*;
use std::mem::{forget, swap};

#[test]
fn opening_waits_for_copies_both_ways() {
    on_streams(|device, a, b| {
        let (mut up, mut down, mut data) = (device.pinned(LEN)?, device.pinned(LEN)?, device.zeros(LEN)?);
        assert_same(&down.open()?, &[0; LEN]);
        for round in 1..4 {
            up.open()?.fill(round);
            hold_back(a)?;
            a.copy(&up, &mut data)?;
            up.open()?.fill(-1);
            hold_back(b)?;
            b.launch(bump, FOUR, (10, &mut data))?;
            b.copy(&data, &mut down)?;
            assert_same(&down.open()?, &[round + 10; LEN]);
        }
        Ok(())
    });
}

#[test]
fn it_may_be_dropped_or_forgotten_during_a_copy() {
    on_streams(|device, a, _| {
        for lose in [drop, forget] {
            let (mut host, mut data) = (device.pinned(LEN)?, device.zeros(LEN)?);
            host.open()?.fill(5);
            hold_back(a)?;
            a.copy(&host, &mut data)?;
            lose(host);
            device.pinned(LEN)?.open()?.fill(6);
            assert_holds(device, &data, [5; LEN])?;
        }
        Ok(())
    });
}

#[test]
fn a_kernel_and_a_clear_take_it_and_its_parts() {
    on_each_device(|device| {
        let (mut from, mut to) = (device.pinned(LEN)?, device.pinned(LEN)?);
        from.open()?.fill(4);
        device.launch(add, FOUR, (1, &from, &mut to))?;
        device.clear(&mut to.slice_mut(1..LEN - 1))?;
        device.copy(&to.slice(..3), &mut from.slice_mut(1..4))?;
        assert_eq!(from.open()?[..5], [4, 5, 0, 0, 4]);
        assert!(device.pinned::<i32>(0)?.open()?.is_empty());
        Ok(())
    });
}

#[test]
fn nothing_runs_on_it_while_it_is_open() {
    on_each_device(|device| {
        let mut host = device.pinned::<i32>(LEN)?;
        let mut graph = device.capture(|device| device.clear(&mut host))?;
        // A part that is swapped out escapes its borrow.
        let mut alias = device.pinned(0)?;
        swap(&mut *alias, &mut *host.slice_mut(..));

        let open = host.open()?;
        for refused in [graph.replay(), device.clear(&mut alias), alias.open().map(drop)] {
            assert_mentions(refused.unwrap_err(), &["pinned", "open"]);
        }
        drop(open);
        graph.replay()?;
        forget(host.open()?);
        assert_mentions(graph.replay().unwrap_err(), &["open"]);

        *alias = device.zeros(1)?;
        assert_mentions(alias.open().map(drop).unwrap_err(), &["a buffer on the device"]);
        Ok(())
    });
}

#[test]
fn too_much_is_an_error() {
    on_each_device(|device| {
        assert!(matches!(device.pinned::<u8>(1 << 60), Err(warpsafe::Error::OutOfMemory { .. })));
        assert_usable(device)
    });
}
