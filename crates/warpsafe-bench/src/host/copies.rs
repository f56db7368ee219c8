//! Copies and allocations of one size.

use super::Sides;
use crate::Result;
use crate::table::Row;
use cudarc::driver::result::{self, memcpy_dtod_async, memcpy_dtoh_async, memcpy_htod_async};
use std::cell::RefCell;
use std::slice;

/// Both sides use the same memory, since where its pages lie changes the time.
pub fn run(sides: &Sides, size: &str, bytes: usize) -> Result<[Row; 6]> {
    let (device, stream, name) =
        (&sides.device, sides.peer.stream.cu_stream(), |what| format!("{what}/{size}"));
    let (plain, mut pinned) = (RefCell::new(vec![1_u8; bytes]), device.pinned::<u8>(bytes)?);
    let (mut first, mut second) = (device.upload(&plain.borrow())?, device.upload(&plain.borrow())?);
    let (host, from, to) = (pinned.address() as *mut u8, first.address(), second.address());
    // SAFETY: all have this many bytes, and each side's stream is idle while the other runs.
    unsafe {
        let wait = |()| result::stream::synchronize(stream);
        Ok([
            sides.race(
                name("upload"),
                || device.overwrite(&mut first, &plain.borrow()),
                || Ok(memcpy_htod_async(from, &plain.borrow(), stream).and_then(wait)?),
            )?,
            sides.race(
                name("download"),
                || device.download_into(&first, &mut plain.borrow_mut()),
                || Ok(memcpy_dtoh_async(&mut plain.borrow_mut(), from, stream).and_then(wait)?),
            )?,
            sides.race(
                name("pinned to device"),
                || device.copy(&pinned, &mut first),
                || Ok(memcpy_htod_async(from, slice::from_raw_parts(host, bytes), stream)?),
            )?,
            sides.race(
                name("device to pinned"),
                || device.copy(&first, &mut pinned),
                || Ok(memcpy_dtoh_async(slice::from_raw_parts_mut(host, bytes), from, stream)?),
            )?,
            sides.race(
                name("device to device"),
                || device.copy(&first, &mut second),
                || Ok(memcpy_dtod_async(to, from, bytes, stream)?),
            )?,
            sides.race(
                name("allocate, zero and free"),
                || device.zeros::<u8>(bytes).map(drop),
                || {
                    let address = result::malloc_async(stream, bytes)?;
                    result::memset_d8_async(address, 0, bytes, stream)?;
                    Ok(result::free_async(address, stream)?)
                },
            )?,
        ])
    }
}
