//! NCCL with one rank. These tests need a GPU and libnccl.so: `cargo test --features nccl --test nccl`.

use warpsafe::Error;
use warpsafe::nccl::{Communicator, Id, Reduction};
use warpsafe::prelude::*;
use warpsafe_examples::elementwise::saxpy;

#[test]
fn each_call_is_ordered_with_the_other_streams() -> Result<(), Error> {
    const LEN: usize = 1 << 24;
    let device = Device::gpu(0)?;
    let (stream, ones) = (device.stream()?, device.upload(&vec![1.0; LEN])?);
    let mut group = Communicator::new(&stream, Id::new()?, 0, 1)?;
    let (mut own, mut all, mut received) = (device.zeros(LEN)?, device.zeros(LEN)?, device.zeros(LEN)?);
    for (round, reduction) in
        (1_u8..).zip([Reduction::Sum, Reduction::Product, Reduction::Min, Reduction::Max])
    {
        (0..50).try_for_each(|_| device.launch(saxpy, Launch::Threads(LEN), (1.0, &ones, &mut own)))?;
        group.all_reduce(&mut own, reduction)?;
        group.all_gather(&own, &mut all)?;
        group.exchange(&all, 0, &mut received, 0)?;
        assert!(device.download(&received)?.iter().all(|&x| x == f32::from(50 * round)));
    }
    Ok(())
}

#[test]
fn wrong_arguments_are_named() -> Result<(), Error> {
    let (device, cpu, id) = (Device::gpu(0)?, Device::cpu(), Id::new()?);
    let name = |result| match result {
        Err(Error::Argument { name, .. }) => name,
        other => panic!("{other:?}"),
    };
    assert_eq!(name(Communicator::new(&device, id, 1, 1).map(drop)), "rank");
    assert_eq!(name(Communicator::new(&cpu, id, 0, 1).map(drop)), "device");

    let mut group = Communicator::new(&device, id, 0, 1)?;
    let (one, mut two) = (device.zeros::<u8>(1)?, device.zeros(2)?);
    assert_eq!(name(group.send(&one, 0)), "to");
    assert_eq!(name(group.receive(&mut two, 1)), "from");
    assert_eq!(name(group.exchange(&one, 0, &mut two, 0)), "to");
    assert!(matches!(group.all_gather(&one, &mut two), Err(Error::Length { needed: 1, found: 2, .. })));
    assert!(matches!(
        group.all_reduce(&mut cpu.zeros::<u8>(1)?, Reduction::Sum),
        Err(Error::ForeignBuffer { .. })
    ));
    group.all_reduce(&mut device.zeros::<f64>(0)?, Reduction::Sum)?;
    device.synchronize()
}
