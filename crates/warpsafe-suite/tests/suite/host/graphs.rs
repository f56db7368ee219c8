//! A graph runs only when it is replayed, owns its memory, and is ordered like any other work.

use super::*;
use warpsafe::Error;

#[test]
fn each_replay_sees_what_its_buffers_hold_by_then() {
    on_streams(|device, a, b| {
        let (mut host, mut data, mut total) = (device.pinned(LEN)?, device.zeros(LEN)?, device.zeros(LEN)?);
        let mut graph = a.capture(|a| {
            a.copy(&host, &mut data)?;
            let mut scratch = a.zeros(LEN)?;
            a.launch(bump, FOUR, (100, &mut scratch.slice_mut(1..)))?;
            a.launch(bump, FOUR, (1, &mut total))?;
            a.launch(add, FOUR, (1, &data.slice(..512), &mut scratch.slice_mut(..512)))?;
            a.copy(&scratch, &mut host)
        })?;
        assert_holds(device, &total, [0; LEN])?;
        for round in 1..4 {
            host.open()?.fill(round);
            hold_back(b)?;
            b.launch(bump, FOUR, (10, &mut total))?;
            hold_back(a)?;
            graph.replay()?;
            assert_holds(device, &total, [11 * round; LEN])?;
            assert_eq!(host.open()?[511..513], [round + 1, 100]);
        }
        Ok(())
    });
}

#[test]
fn it_keeps_its_buffers_and_arguments_and_may_be_dropped_while_it_runs() {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(align(128))]
    struct Wide(i32);

    on_each_device(|device| {
        let (stream, input, mut out) = (device.stream()?, counting(device, LEN)?, device.zeros(LEN)?);
        let wide = Wide(3);
        let kernel = move |_: Block<256>, input: Global<[i32]>, out: Output<[i32]>| {
            out.fill(|i| input[i] * { wide }.0)
        };
        let mut graph = stream.capture(|stream| stream.launch(kernel, FOUR, (&input, &mut out)))?;
        drop(input);
        let _in_its_place = device.upload(&[-1; LEN])?;
        hold_back(&stream)?;
        drop(stream);
        graph.replay()?;
        drop(graph);
        let _in_its_place = device.upload(&[-1; LEN])?;
        assert_holds(device, &out, (0..LEN as i32).map(|i| 3 * i))
    });
}

#[test]
fn a_hand_off_an_order_of_blocks_and_a_grid_barrier_start_afresh() {
    #[kernel(in_order)]
    fn count(block: Block<32>, slots: HandOff<usize>, total: Output<[usize]>) {
        let total = total.atomic();
        if let Some(all) = slots.give(block, block.index()) {
            total[0].add(all.iter().sum());
        }
    }
    #[kernel]
    fn double(block: Block<32>, total: Output<[usize]>) {
        let (grid, mut total) = (block.grid(), total.boxed());
        let before = grid.sync(&total)[0];
        grid.sync(&mut total).fill(|_| 2 * before);
    }
    on_each_device(|device| {
        let (mut slots, mut total) = (device.zeros(4)?, device.zeros(1)?);
        device.launch(count, FOUR, (&mut slots, &mut total))?;
        let once = device.download(&total)?[0];
        let mut graph = device.capture(|device| {
            device.launch(count, FOUR, (&mut slots, &mut total))?;
            device.launch(double, FOUR, (&mut total,))
        })?;
        graph.replay().and(graph.replay())?;
        assert!(once > 0);
        assert_holds(device, &total, [10 * once])
    });
}

#[test]
fn a_buffer_that_it_makes_is_zero_before_the_first_replay() {
    on_each_device(|device| {
        drop(device.upload(&[9; LEN])?);
        let mut made = Err(Error::Lost);
        device.capture(|_| Ok(()))?.replay()?;
        let _never_replayed = device.capture(|device| {
            made = device.zeros::<i32>(LEN);
            Ok(())
        })?;
        assert_holds(device, &made?, [0; LEN])
    });
}

#[test]
#[allow(unsafe_code)]
fn what_it_cannot_hold_is_refused_and_the_stream_goes_on() {
    #[kernel]
    fn roomy(_: Block<32>, _room: DynShared<u8>) {}

    on_each_device(|device| {
        let (mut data, event) = (counting(device, LEN)?, device.record()?);
        // SAFETY: no work uses it.
        let mut borrowed = unsafe { device.borrow_buffer::<i32>(data.address(), LEN) }?;
        for refused in [
            device.capture(|device| device.synchronize()),
            device.capture(|device| device.download(&data).map(drop)),
            device.capture(|device| device.upload(&[1]).map(drop)),
            device.capture(|device| device.record().map(drop)),
            device.capture(|device| device.wait(&event)),
            device.capture(|device| device.stream().map(drop)),
            device.capture(|device| device.capture(|_| Ok(())).map(drop)),
            device.capture(|device| device.lend([], |_, []| ())),
            device.capture(|device| device.clear(&mut borrowed)),
        ] {
            assert!(matches!(refused, Err(Error::Capture(_))), "{refused:?}");
        }
        let too_large = device.capture(|device| {
            device.clear(&mut data)?;
            device.launch(roomy, FOUR, (SharedLen(1 << 20),))
        });
        assert!(matches!(too_large, Err(Error::Limit { .. })));
        assert_holds(device, &data, 0..LEN as i32)
    });
}

#[test]
fn a_replay_on_one_thread_never_tears_what_another_reads() {
    on_streams(|device, a, b| {
        let mut data = device.zeros(LEN)?;
        let mut graph = a.capture(|a| (0..3).try_for_each(|_| a.launch(bump, FOUR, (1, &mut data))))?;
        std::thread::scope(|scope| {
            let replays = scope.spawn(move || (0..100).try_for_each(|_| graph.replay()));
            for _ in 0..100 {
                let seen = b.download(&data)?;
                assert_same(&seen, &[seen[0] / 3 * 3; LEN]);
            }
            replays.join().unwrap()
        })?;
        assert_holds(device, &data, [300; LEN])
    });
}
