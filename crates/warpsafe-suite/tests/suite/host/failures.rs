//! A kernel's failure reaches all who could take its results for good ones, and nobody else.

use super::*;
use std::sync::Barrier;
use std::thread;
use warpsafe::Error;

/// Reads past the end of its input.
fn fail(stream: &Device, out: &mut Buffer<[i32]>) -> Result {
    hold_back(stream)?;
    stream.launch(add, FOUR, (1, &stream.zeros(1)?, out))
}

fn has_failed<T>(result: Result<T>) -> bool {
    matches!(result, Err(Error::Kernel(_)))
}

#[test]
fn another_stream_with_the_same_kernel_is_not_told() {
    on_streams(|device, a, b| {
        let (input, mut bad, mut good) = (counting(device, LEN)?, device.zeros(LEN)?, device.zeros(LEN)?);
        let launched = fail(a, &mut bad);
        hold_back(b).and(hold_back(b))?;
        b.launch(add, FOUR, (0, &input, &mut good))?;
        assert_holds(b, &good, 0..LEN as i32)?;
        assert_mentions(failure(a, launched), &["::add`", "out of bounds"]);
        assert_usable(a)
    });
}

#[test]
fn streams_that_use_its_results_are_told_once() {
    on_streams(|device, a, b| {
        let (mut bad, mut copy, mut host) = (device.zeros(LEN)?, device.zeros(LEN)?, device.pinned(LEN)?);
        let launched = fail(a, &mut bad);
        let event = a.record()?;
        b.copy(&bad, &mut copy)?;
        device.copy(&copy, &mut host)?;
        let waits = [host.open().map(drop), b.download(&copy).map(drop), event.synchronize()];
        // The CPU tells at the launch.
        assert_eq!((has_failed(launched), waits.map(has_failed)), (!a.is_gpu(), [a.is_gpu(); 3]));
        host.open().map(drop).and(device.download(&bad)).and(a.download(&copy)).map(drop)
    });
}

#[test]
fn the_thread_that_launched_is_told_even_if_another_waited_first() {
    on_streams(|device, a, _| {
        let (mut bad, turns) = (device.zeros(LEN)?, Barrier::new(2));
        thread::scope(|scope| {
            let launcher = scope.spawn(|| {
                let launched = fail(a, &mut bad);
                turns.wait();
                turns.wait();
                launched.and(a.synchronize())
            });
            turns.wait();
            let waits = [a.synchronize(), a.synchronize()];
            turns.wait();
            assert_eq!(waits.map(has_failed), [a.is_gpu(), false]);
            assert!(has_failed(launcher.join().unwrap()));
        });
        assert_usable(a)
    });
}

#[test]
fn each_replay_of_a_graph_reports_its_own() {
    on_each_device(|device| {
        let mut bad = device.zeros(LEN)?;
        let mut graph = device.capture(|device| fail(device, &mut bad))?;
        (0..2).for_each(|_| assert_mentions(failure(device, graph.replay()), &["out of bounds"]));
        assert_usable(device)
    });
}
