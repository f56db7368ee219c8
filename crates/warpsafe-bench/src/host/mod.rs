//! What the host pays, beside the driver's own calls, CuPy and rayon.

mod copies;
mod executor;
mod launches;
mod python;

use crate::peer::Peer;
use crate::table::Row;
use crate::{Result, timing};
use std::time::{Duration, Instant};
use warpsafe::Device;

pub fn run(has_python: bool) -> Result<Vec<Row>> {
    let peer = Peer::open()?;
    // SAFETY: the device is dropped first. Both sides use one stream, since no two are quite as fast.
    let sides = Sides { device: unsafe { Device::on_stream(peer.stream.cu_stream().cast()) }?, peer };
    let mut rows = launches::run(&sides)?;
    for (size, bytes) in [("4 KiB", 1 << 12), ("1 MiB", 1 << 20), ("256 MiB", 1 << 28)] {
        rows.extend(copies::run(&sides, size, bytes)?);
    }
    if has_python {
        rows.extend(python::run()?);
    }
    rows.extend(executor::run()?);
    Ok(rows)
}

fn row(case: String, peer: &'static str, [ours_us, peer_us]: [f64; 2]) -> Row {
    Row { suite: "host", case, ours_us, peer, peer_us, floor_us: peer_us }
}

/// The wall time of `runs` calls, and of `finish`.
fn clock(
    runs: u32,
    mut work: impl FnMut() -> Result<()>,
    finish: impl FnOnce() -> Result<()>,
) -> Result<Duration> {
    let start = Instant::now();
    (0..runs).try_for_each(|_| work())?;
    finish().map(|()| start.elapsed())
}

struct Sides {
    device: Device,
    peer: Peer,
}

impl Sides {
    /// Each side's time runs until its stream is idle.
    fn race(
        &self,
        case: String,
        mut ours: impl FnMut() -> std::result::Result<(), warpsafe::Error>,
        mut theirs: impl FnMut() -> Result<()>,
    ) -> Result<Row> {
        let times = timing::side_by_side([
            &mut |runs| clock(runs, || Ok(ours()?), || Ok(self.device.synchronize()?)),
            &mut |runs| clock(runs, &mut theirs, || Ok(self.peer.stream.synchronize()?)),
        ]);
        times.map(|times| row(case, "driver", times))
    }
}
