//! Host threads share a device, its streams and its buffers.

use super::*;
use std::thread;
use warpsafe::{Error, Event, Graph, Pinned, Stream, Tuner};

const THREADS: usize = 8;

const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<(Device, Event, Graph, Pinned<u8>, Buffer<[u8]>, Buffer<Matrix<u8>>, Tuner<u8, u8>)>();
};

/// Each round allocates a buffer of another size on one stream, and launches on another. All read one buffer.
fn churn(streams: &[Stream], rounds: usize) -> Result {
    #[kernel]
    fn pass_on(_: Block<32>, step: Global<[usize]>, before: Global<[usize]>, after: Output<[usize]>) {
        after.each().for_each(|(_, mut element)| *element += before[before.len() - 1] + step[0]);
    }
    let step = &streams[0].upload(&[3])?;
    let work = |number: usize| {
        let (mut random, mut last) = (Random(number as u64), streams[0].upload(&[number])?);
        for _ in 0..rounds {
            let [maker, user] = [(); 2].map(|()| &streams[random.below(4) as usize]);
            let mut next = maker.zeros(1 + random.below(200) as usize)?;
            user.launch(pass_on, Launch::Blocks(1), (step, &last, &mut next))?;
            last = next;
        }
        assert_holds(&streams[number % 4], &last, vec![number + 3 * rounds; last.len()])
    };
    thread::scope(|scope| {
        let workers = Vec::from_iter((0..THREADS).map(|number| scope.spawn(move || work(number))));
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })
}

fn four_streams(device: &Device) -> Result<Vec<Stream>> {
    (0..4).map(|_| device.stream()).collect()
}

#[test]
fn eight_threads_share_four_streams() {
    on_each_device(|device| churn(&four_streams(device)?, 250));
}

fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    1024 * line.trim().trim_end_matches(" kB").parse::<usize>().unwrap()
}

#[test]
#[ignore = "it needs a release build, and measures the GPU, so it must run alone"]
fn alone_a_million_launches_and_allocations_take_no_more_memory() {
    const STAGES: usize = 10;
    const SLACK: usize = 8 << 20;
    let test = |device: &Device| {
        let (streams, mut taken) = (four_streams(device)?, Vec::new());
        for _ in 0..STAGES {
            churn(&streams, 1_000_000 / STAGES / THREADS)?;
            streams.iter().try_for_each(|stream| stream.synchronize())?;
            let on_gpu = device
                .properties()
                .memory_bytes
                .zip(device.free_bytes()?)
                .map_or(0, |(all, free)| all - free);
            taken.push([resident_bytes(), on_gpu]);
        }
        println!(
            "KiB of the host and the device: {:?}",
            Vec::from_iter(taken.iter().map(|pair| pair.map(|it| it >> 10)))
        );
        assert!((0..2).all(|side| taken[STAGES - 1][side] <= taken[1][side] + SLACK));
        Ok(())
    };
    println!("{}", output_of_child(|| on_each_device(test)).unwrap_or_default());
}

#[test]
#[ignore = "it fills the GPU, so it must run alone"]
fn alone_work_goes_on_after_the_memory_ran_out() {
    on_streams(|device, a, _| {
        // The host would swap first, so it is asked for more than it can map.
        let piece = device.properties().memory_bytes.map_or(1 << 60, |bytes| bytes / 10);
        let (mut kept, mut pieces) = (counting(device, LEN)?, Vec::new());
        let error = loop {
            match a.zeros::<u8>(piece) {
                Ok(buffer) => pieces.push(buffer),
                Err(error) => break error,
            }
        };
        assert!(matches!(error, Error::OutOfMemory { bytes, .. } if bytes == piece as u128), "{error}");
        assert_eq!(pieces.is_empty(), !device.is_gpu());
        a.launch(bump, FOUR, (1, &mut kept))?;
        let count = std::mem::take(&mut pieces).len();
        pieces = (0..count).map(|_| device.zeros(piece)).collect::<Result<_>>()?;
        assert_eq!(pieces.len(), count);
        assert_holds(device, &kept, 1..=LEN as i32)
    });
}
