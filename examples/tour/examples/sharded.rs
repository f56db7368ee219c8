//! Each rank counts the bytes of its own shard, and all get the counts of the whole.
//!
//! It reads `RANK`, `WORLD_SIZE`, `LOCAL_RANK`, `MASTER_ADDR` and `MASTER_PORT`. With none set, it is the only rank.

use std::env;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;
use warpsafe::nccl::{Communicator, Id, Reduction};
use warpsafe::prelude::*;
use warpsafe_algo::Algorithms;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LEN: usize = 256 * 4001;

// ANCHOR: main
fn main() -> Result<()> {
    let (rank, size) = (number("RANK", 0)?, number("WORLD_SIZE", 1)?);
    let device = Device::gpu(number("LOCAL_RANK", rank)?)?;
    let mut group = Communicator::new(&device, agree_on_id(rank, size)?, rank, size)?;

    let shard = Vec::from_iter((LEN * rank / size..LEN * (rank + 1) / size).map(|i| i as u8));
    let mut counts = device.zeros::<u64>(256)?;
    Algorithms::new(&device).histogram(&device.upload(&shard)?, usize::from, &mut counts)?;
    group.all_reduce(&mut counts, Reduction::Sum)?;

    let (own, mut lens, mut before) = (device.upload(&[shard.len()])?, device.zeros(size)?, device.zeros(1)?);
    group.all_gather(&own, &mut lens)?;
    group.exchange(&own, (rank + 1) % size, &mut before, (rank + size - 1) % size)?;

    let lens = device.download(&lens)?;
    assert_eq!(device.download(&counts)?, [LEN as u64 / 256; 256]);
    assert_eq!(device.download(&before)?, [lens[(rank + size - 1) % size]]);
    println!("rank {rank} of {size} on {device}: the shards have {lens:?} bytes, and the counts are right");
    Ok(())
}
// ANCHOR_END: main

fn number(name: &str, default: usize) -> Result<usize> {
    let Some(text) = env::var_os(name) else { return Ok(default) };
    Ok(text.to_string_lossy().parse().map_err(|_| format!("{name} is {text:?}, which is not a number"))?)
}

/// Rank 0 makes it, and hands it to each rank that calls.
fn agree_on_id(rank: usize, size: usize) -> Result<Id> {
    if size == 1 {
        return Ok(Id::new()?);
    }
    let host = env::var("MASTER_ADDR").map_err(|_| "set MASTER_ADDR to the address of rank 0")?;
    let address = (host, u16::try_from(number("MASTER_PORT", 29500)?)?);
    if rank == 0 {
        let id = Id::new()?;
        TcpListener::bind(address)?
            .incoming()
            .take(size - 1)
            .try_for_each(|caller| caller?.write_all(&id.0))?;
        return Ok(id);
    }
    let call =
        |_| TcpStream::connect(&address).inspect_err(|_| std::thread::sleep(Duration::from_secs(1))).ok();
    let mut id = Id([0; 128]);
    (0..60).find_map(call).ok_or("rank 0 did not answer within a minute")?.read_exact(&mut id.0)?;
    Ok(id)
}
