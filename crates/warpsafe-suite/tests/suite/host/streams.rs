//! A buffer's uses on several streams happen in the order of the calls.

use super::*;
use warpsafe::Error;

#[test]
fn a_read_waits_for_a_write() {
    on_streams(|device, a, b| {
        let (mut data, mut out) = (counting(device, LEN)?, device.zeros(LEN)?);
        hold_back(a)?;
        a.launch(bump, FOUR, (5, &mut data))?;
        b.launch(add, FOUR, (1, &data, &mut out))?;
        assert_holds(device, &out, 6..LEN as i32 + 6)
    });
}

#[test]
fn a_write_waits_for_every_reader() {
    on_streams(|device, a, b| {
        let (mut data, mut outs) = (counting(device, LEN)?, [device.zeros(LEN)?, device.zeros(LEN)?]);
        hold_back(a)?;
        a.launch(add, FOUR, (0, &data, &mut outs[0]))?;
        b.copy(&data, &mut outs[1])?;
        device.clear(&mut data)?;
        outs.iter().try_for_each(|out| assert_holds(device, out, 0..LEN as i32))
    });
}

#[test]
fn a_write_waits_for_a_write() {
    on_streams(|device, a, b| {
        let mut data = counting(device, LEN)?;
        hold_back(a)?;
        a.clear(&mut data)?;
        b.overwrite(&mut data, &[7; LEN])?;
        a.synchronize()?;
        assert_holds(device, &data, [7; LEN])
    });
}

#[test]
fn an_allocation_is_ready_for_another_stream() {
    on_streams(|_, a, b| {
        drop(a.upload(&[9; LEN])?);
        hold_back(a)?;
        let mut data = a.zeros(LEN)?;
        b.launch(bump, FOUR, (1, &mut data))?;
        assert_holds(b, &data, [1; LEN])
    });
}

#[test]
fn ln4_memory_is_not_reused_while_another_stream_reads_it() {
    #[kernel]
    fn copy(_: Block<256>, source: Global<[f32]>, out: Output<[f32]>) {
        out.fill(|i| source[i]);
    }
    #[kernel]
    fn ramp(_: Block<256>, start: f32, step: f32, out: Output<[f32]>) {
        out.fill(|i| start + step * i.0 as f32);
    }
    on_streams(|_, a, b| {
        b.occupancy(copy, 0)?;
        let (mut source, mut destination) = (a.zeros(1024)?, b.zeros(1024)?);
        a.launch(ramp, FOUR, (0.0, 1.0, &mut source))?;
        hold_back(b)?;
        b.launch(copy, FOUR, (&source, &mut destination))?;
        // The last use is now on the stream that will allocate.
        a.copy(&source, &mut a.zeros(1024)?)?;
        drop(source);
        let mut next = a.zeros(1024)?;
        a.launch(ramp, FOUR, (-7.0, 0.0, &mut next))?;
        assert_holds(a, &next, [-7.0; 1024])?;
        assert_eq!(b.download(&destination)?.iter().sum::<f32>(), 523_776.0);
        Ok(())
    });
}

#[test]
fn a_buffer_outlives_its_device_and_streams() {
    for device in devices() {
        let (first, last) = (device.stream().unwrap(), device.stream().unwrap());
        let mut data = first.zeros(LEN).unwrap();
        hold_back(&first).and(first.launch(bump, FOUR, (3, &mut data))).unwrap();
        drop((device, first));
        assert_holds(&last, &data, [3; LEN]).unwrap();
    }
}

#[test]
fn a_stream_of_another_device_refuses_the_buffer() {
    on_each_device(|device| {
        for other in devices() {
            let (stream, mut data) = (other.stream()?, device.zeros(LEN)?);
            let mut pinned = device.pinned(LEN)?;
            for refused in [
                stream.launch(bump, FOUR, (1, &mut data.slice_mut(1..))),
                stream.copy(&stream.zeros::<i32>(LEN)?, &mut pinned),
                stream.capture(|stream| stream.clear(&mut data)).map(drop),
                stream.lend([(&data).into()], |_, _| ()),
            ] {
                assert!(matches!(refused, Err(Error::ForeignBuffer { .. })), "{refused:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn each_stream_has_its_own_constant_and_grid_barrier() {
    #[kernel]
    fn rotate(block: Block<256>, step: Constant<[i32; 64]>, data: Output<[i32]>) {
        let (grid, mut data) = (block.grid(), data.boxed());
        for _ in 0..100 {
            let next = grid.sync(&data)[(grid.thread().0 + 256) % LEN];
            grid.sync(&mut data).fill(|_| next + step[63]);
        }
    }
    on_streams(|device, a, b| {
        let mut both = [device.zeros(LEN)?, device.zeros(LEN)?];
        for _ in 0..3 {
            a.launch(rotate, FOUR, (&[1; 64], &mut both[0]))?;
            b.launch(rotate, FOUR, (&[2; 64], &mut both[1]))?;
        }
        assert_holds(device, &both[0], [300; LEN]).and(assert_holds(device, &both[1], [600; LEN]))
    });
}

#[test]
fn more_uses_than_are_kept_stay_in_order() {
    on_streams(|device, a, b| {
        let mut data = counting(device, LEN)?;
        hold_back(a)?;
        for (index, mut chunk) in data.chunks_mut(4).enumerate() {
            [a, b][index.min(1)].launch(bump, Launch::Blocks(1), (1, &mut chunk))?;
        }
        assert_holds(device, &data, 1..=LEN as i32)
    });
}

#[test]
#[allow(unsafe_code)]
fn an_event_orders_what_warpsafe_cannot_see() {
    on_streams(|device, a, b| {
        let mut data = counting(device, LEN)?;
        // SAFETY: it is used only after the event.
        let unseen = unsafe { b.borrow_buffer::<i32>(data.address(), LEN) }?;
        let start = a.record()?;
        hold_back(a)?;
        a.launch(bump, FOUR, (1, &mut data))?;
        let end = a.record()?;
        b.wait(&end)?;
        assert_holds(b, &unseen, 1..=LEN as i32)?;
        assert!(end.is_done()? && start.since(&end)?.is_zero() && !end.since(&start)?.is_zero());
        assert_mentions(end.since(&Device::cpu().record()?).unwrap_err(), &["`start`", "another `Device`"]);
        Ok(())
    });
}

#[test]
fn a_loan_is_a_use_even_if_it_panics() {
    on_streams(|device, a, b| {
        let mut data = counting(device, LEN)?;
        hold_back(a)?;
        a.launch(bump, FOUR, (1, &mut data))?;
        let (address, before) = (data.address(), a.record()?);
        let lend = || b.lend([(&mut data).into()], |_, [lent]| std::panic::resume_unwind(Box::new(lent)));
        let lent = std::panic::catch_unwind(std::panic::AssertUnwindSafe(lend)).unwrap_err();
        assert_eq!(lent.downcast_ref(), Some(&address));
        b.synchronize()?;
        assert!(before.is_done()?);
        assert_holds(device, &data, 1..=LEN as i32)
    });
}
