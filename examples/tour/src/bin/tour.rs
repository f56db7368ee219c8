//! Runs the five founding cases and a matrix product, and checks each against the host.

use std::fmt::Debug;
use std::process::ExitCode;
use warpsafe::prelude::*;
use warpsafe_examples::founding::*;
use warpsafe_examples::tiles::matmul;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<ExitCode> {
    let device = Device::best()?;
    println!("Running on {device}.\n");
    let stops = [
        ("F1", "a shared array through device functions, four ways", f1 as fn(&Device) -> Result),
        ("F2", "dynamic shared memory, directly and through a wrapper", f2),
        ("F3", "300 aligned records of 128 bytes, and of 32", f3),
        ("F4", "400 squares in place, with static and dynamic tiles", f4),
        ("F5", "a shared pointer in a struct, written four ways", f5),
        ("matmul", "a 70 x 45 matrix times a 45 x 51, in tiles of 16 x 16", product),
    ];
    let mut status = ExitCode::SUCCESS;
    for (name, what, run) in stops {
        match run(&device) {
            Ok(()) => println!("  {name:<8}{what:<56}ok"),
            Err(error) => {
                println!("  {name:<8}{what:<56}FAILED: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    println!("\nThe PTX is in {}", env!("WARPSAFE_PTX_DIR"));
    Ok(status)
}

fn f1(device: &Device) -> Result {
    let mut outs = [device.zeros(10)?, device.zeros(10)?, device.zeros(10)?, device.zeros(10)?];
    device.launch(squares_to_global, Launch::Blocks(1), (&mut outs[0],))?;
    device.launch(squares_to_shared, Launch::Blocks(1), (&mut outs[1],))?;
    device.launch(squares_returned, Launch::Blocks(1), (&mut outs[2],))?;
    device.launch(squares, Launch::Blocks(1), (&mut outs[3],))?;
    for out in outs {
        check(device.download(&out)?, (1..=10).map(|i| i * i))?;
    }
    Ok(())
}

fn f2(device: &Device) -> Result {
    let (mut direct, mut wrapped) = (device.zeros(32)?, device.zeros(32)?);
    device.launch(iota_direct, Launch::Blocks(4), (&mut direct, SharedLen(8)))?;
    device.launch(iota, Launch::Blocks(4), (&mut wrapped, SharedLen(8)))?;
    check(device.download(&direct)?, 1..=32)?;
    check(device.download(&wrapped)?, 1..=32)
}

fn f3(device: &Device) -> Result {
    let cell = |i: i32| Vec4::from_fn(|k| 4 * i + k as i32);
    let vector = |i: i32, k: usize| Vec3::new([i as f32, k as f32, 0.5]);
    let particle = |i| Particle {
        id: i,
        cell: cell(i),
        motion: [0, 1].map(|k| vector(i, k)),
        mass: i as f32 + 0.25,
        forces: [2, 3, 4, 5].map(|k| vector(i, k)),
        charge: -i as f32,
        tag: !i,
    };
    round_trip(device, (0..300).map(particle).collect())?;
    round_trip(device, (0..300).map(|i| TaggedCell { cell: cell(i), tag: !i }).collect())
}

fn round_trip<T: DeviceCopy + Default + PartialEq + Debug>(device: &Device, records: Vec<T>) -> Result {
    let (input, mut out) = (device.upload(&records)?, device.upload(&vec![T::default(); records.len()])?);
    device.launch(stage_copy::<T>, Launch::Threads(records.len()), (&input, &mut out, SharedLen(64)))?;
    check(device.download(&out)?, records)
}

fn f4(device: &Device) -> Result {
    let numbers = Vec::from_iter(0..400);
    let (mut fixed, mut dynamic) = (device.upload(&numbers)?, device.upload(&numbers)?);
    device.launch(square, Launch::Threads(400), (&mut fixed,))?;
    device.launch(square_dynamic, Launch::Threads(400), (&mut dynamic, SharedLen(256)))?;
    check(device.download(&fixed)?, numbers.iter().map(|i| i * i))?;
    check(device.download(&dynamic)?, numbers.iter().map(|i| i * i))
}

fn f5(device: &Device) -> Result {
    let mut out = device.zeros(256)?;
    device.launch(features_four_ways, Launch::Threads(256), (&mut out, SharedLen(128)))?;
    check(device.download(&out)?, (0..256).map(|t| [4 * t, 4 * t + 1, 4 * t + 2, 4 * t + 3, 16 * t + 6]))
}

/// The elements are small integers, so the product is exact.
fn product(device: &Device) -> Result {
    let (rows, inner, cols) = (70, 45, 51);
    let a = Vec::from_iter((0..rows * inner).map(|i| (i % 13) as f32 - 6.0));
    let b = Vec::from_iter((0..inner * cols).map(|i| (i % 7) as f32 - 3.0));
    let element = |i: usize| (0..inner).map(|k| a[i / cols * inner + k] * b[k * cols + i % cols]).sum();

    let left = device.upload(&a)?.into_matrix(rows, inner)?;
    let right = device.upload(&b)?.into_matrix(inner, cols)?;
    let mut out = device.zeros(rows * cols)?.into_matrix(rows, cols)?;
    device.launch(matmul, out.tiles(16, 16), (&left, &right, &mut out))?;
    check(device.download(&out)?, (0..rows * cols).map(element))
}

fn check<T: PartialEq + Debug>(found: Vec<T>, expected: impl IntoIterator<Item = T>) -> Result {
    let expected = Vec::from_iter(expected);
    match (0..found.len().max(expected.len())).find(|&i| found.get(i) != expected.get(i)) {
        None => Ok(()),
        Some(i) => Err(format!("element {i} is {:?}, not {:?}", found.get(i), expected.get(i)).into()),
    }
}
