//! A bad launch names its cause and its numbers, and leaves the device usable.

use crate::harness::*;
use warpsafe::Error;
use warpsafe::prelude::*;
use warpsafe_examples::founding::{iota, square};
use warpsafe_examples::tiles::transpose;

#[kernel]
fn ones(_: Block<64>, out: Output<[u32]>) {
    out.set(Thread, 1);
}

#[test]
fn too_much_shared_memory() {
    on_each_device(|device| {
        let (limit, mut out) = (device.properties().max_shared_bytes, device.zeros(8)?);
        // The last two would be 0 bytes if the size were cut to 32 or 64 bits.
        for len in [limit / 4 + 1, 1 << 30, 1 << 62] {
            let error = device.launch(iota, Launch::Blocks(1), (&mut out, SharedLen(len))).unwrap_err();
            assert!(matches!(error, Error::Limit { .. }), "{error}");
            let needed = format!("{} bytes of shared memory", 4 * len as u128);
            assert_mentions(error, &["iota", &needed, &limit.to_string()]);
        }
        device.launch(iota, Launch::Blocks(1), (&mut out, SharedLen(limit / 4)))?;
        assert_holds(device, &out, 1..=8)
    });
}

#[test]
fn a_grid_past_the_limit() {
    on_each_device(|device| {
        let mut out = device.zeros(8)?;
        for (size, blocks) in [(Launch::Blocks(1 << 31), 1_u64 << 31), (Launch::Threads(usize::MAX), 1 << 58)]
        {
            let error = device.launch(ones, size, (&mut out,)).unwrap_err();
            assert_mentions(error, &["ones", &format!("{blocks} blocks"), "2147483647"]);
        }
        assert_holds(device, &out, [0; 8])?;
        assert_usable(device)
    });
}

#[test]
fn a_grid_too_large_for_its_barrier() {
    #[kernel]
    fn meet(block: Block<1024>, out: Output<[u32]>) {
        let (grid, mut out) = (block.grid(), out.boxed());
        grid.sync(&mut out).fill(|_| 1);
        grid.sync(&mut out).split_at(1).1.fill(|_| 2);
    }
    on_each_device(|device| {
        let (resident, mut out) = (device.occupancy(meet, 0)?.resident_blocks, device.zeros(3)?);
        let error = device.launch(meet, Launch::Blocks(resident + 1), (&mut out,)).unwrap_err();
        assert_mentions(error, &["grid barrier", &format!("{} blocks", resident + 1), &resident.to_string()]);
        assert_usable(device)
    });
}

#[track_caller]
fn assert_refused(device: &Device, launched: Result, message: &str) -> Result {
    let failure = failure(device, launched);
    assert_eq!((&*failure.message, failure.device_lost), (message, false));
    assert_usable(device)
}

#[test]
fn a_grid_too_small_for_its_output() {
    on_each_device(|device| {
        let launched = device.launch(ones, Launch::Blocks(2), (&mut device.zeros(129)?,));
        assert_refused(
            device,
            launched,
            "the grid is too small for its output: it needs 129 threads, but has 128",
        )
    });
}

/// The whole grid fails together, so nobody is left at the barrier and a GPU need not trap.
#[test]
fn a_grid_too_small_for_a_kernel_with_a_barrier() {
    in_child(&[], || {
        on_each_device(|device| {
            let launched = device.launch(square, Launch::Blocks(1), (&mut device.zeros(400)?,));
            assert_refused(
                device,
                launched,
                "the grid is too small for its output: it needs 2 blocks, but has 1",
            )?;

            let matrix = || device.zeros(33 * 33)?.into_matrix(33, 33);
            let launched = device.launch(transpose, Launch::Blocks(3), (&matrix()?, &mut matrix()?));
            assert_refused(
                device,
                launched,
                "the grid is too small for its output: it needs 4 blocks, but has 3",
            )
        });
    });
}

#[test]
fn a_division_that_does_not_fit() {
    #[kernel]
    fn divide(block: Block<64>, which: usize, out: Output<[u32]>) {
        let (_, out) = out.chunk(block, 70);
        match which {
            0 => *out.mine().1 = 1,
            1 => out.set(block.warp(), 1),
            2 => out.chunk(Thread, 0).1.fill(|_| 1),
            3 => out.split_at(71).0.fill(|_| 1),
            4 => out.cast::<[u32; 3]>().fill(|_| [1; 3]),
            _ => out.groups::<2>(4).for_each(|(_, [mut a, _])| *a = 1),
        }
    }
    let messages = [
        "`mine` needs one element for each of 64 threads, but there are 70",
        "the block is too small for this division: it needs 70 warps, but has 2",
        "memory cannot be divided into pieces of size 0",
        "range 0..71 is out of bounds for a slice of length 70",
        "70 elements of 4 bytes cannot be cast to whole elements of 12 bytes",
        "70 elements do not form whole groups of 2 with stride 4",
    ];
    on_each_device(|device| {
        let mut out = device.zeros(70)?;
        for (which, message) in messages.iter().enumerate() {
            assert_refused(device, device.launch(divide, Launch::Blocks(1), (which, &mut out)), message)?;
        }
        assert_holds(device, &out, [0; 70])
    });
}

#[test]
fn a_buffer_of_another_device() {
    on_each_device(|device| {
        for other in devices() {
            let mut foreign = other.zeros(8)?;
            let error = device.launch(ones, Launch::Blocks(1), (&mut foreign,)).unwrap_err();
            assert_eq!(error, Error::ForeignBuffer { owner: other.to_string(), user: device.to_string() });
            assert_mentions(&error, &["another `Device`", &other.to_string(), &device.to_string()]);
            assert_eq!(device.download(&foreign), Err(error.clone()));
            assert_eq!(device.overwrite(&mut foreign, &[1; 8]), Err(error));
            assert_holds(&other, &foreign, [0; 8])?;
        }
        assert_usable(device)
    });
}

#[test]
fn out_of_memory() {
    on_each_device(|device| {
        // More than any address space, and then more than a `usize` can count.
        for len in [1 << 58, usize::MAX] {
            let (error, bytes) = (device.zeros::<u64>(len).unwrap_err(), 8 * len as u128);
            assert_eq!(error, Error::OutOfMemory { bytes, device: device.to_string() });
            assert_mentions(error, &["out of memory", &format!("{bytes} bytes")]);
        }
        assert_usable(device)
    });
}

#[test]
fn a_buffer_of_the_wrong_length() {
    on_each_device(|device| {
        let mut buffer = device.zeros::<u32>(10)?;
        assert_mentions(device.overwrite(&mut buffer, &[1; 9]).unwrap_err(), &["needs 10", "are 9"]);
        assert_mentions(buffer.into_matrix(3, 4).unwrap_err(), &["3 x 4", "needs 12", "are 10"]);
        assert_usable(device)
    });
}

#[test]
fn a_matrix_with_too_long_a_side() {
    on_each_device(|device| {
        let error = device.zeros::<u8>(0)?.into_matrix(0, 1 << 31).unwrap_err();
        assert_mentions(error, &["side", "2147483648", "2147483647"]);
        Ok(())
    });
}

#[test]
fn an_empty_launch_does_nothing() {
    on_each_device(|device| {
        let (mut out, mut empty) = (device.zeros(8)?, device.upload(&[])?);
        for size in [Launch::Blocks(0), Launch::Warps(0), Launch::Threads(0)] {
            device.launch(ones, size, (&mut out,))?;
            device.launch(ones, size, (&mut empty,))?;
        }
        device.launch(ones, Launch::Blocks(1), (&mut empty,))?;
        assert_holds(device, &out, [0; 8])?;
        assert_holds(device, &empty, [])
    });
}

#[test]
fn buffers_are_copied_and_cleared_in_order() {
    on_each_device(|device| {
        let (mut first, mut second) = (device.upload(&[1, 2, 3])?, device.zeros(3)?);
        device.copy(&first, &mut second)?;
        device.clear(&mut first)?;
        assert_mentions(device.copy(&first, &mut device.zeros(2)?).unwrap_err(), &["needs 2", "there are 3"]);
        assert_holds(device, &first, [0; 3])?;
        assert_holds(device, &second, [1, 2, 3])
    });
}
