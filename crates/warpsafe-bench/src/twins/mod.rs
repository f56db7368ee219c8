//! Safe kernels from the gallery, each beside the same algorithm in CUDA C++.

mod cases;
mod pair;

use crate::Result;
use crate::peer::Peer;
use crate::table::Row;
use pair::Bench;
use warpsafe::Device;

pub fn run(only: &str) -> Result<Vec<Row>> {
    let device = Device::gpu(0)?;
    eprintln!("on {device}");
    let bench = Bench { device, peer: Peer::compile(include_str!("twins.cu"))? };
    let mut rows = Vec::new();
    for (name, sizes, case) in cases::ALL.iter().filter(|(name, ..)| name.contains(only)) {
        for &size in sizes {
            let measured = case(&bench, size).map_err(|error| format!("{name} at {size}: {error}"))?;
            let pair::Measured { ours_us, peer_us, floor_us } = measured;
            rows.push(Row {
                suite: "twins",
                case: format!("{name}/{size}"),
                ours_us,
                peer: "nvcc",
                peer_us,
                floor_us,
            });
        }
    }
    if rows.is_empty() { Err(format!("no kernel's name has {only:?}").into()) } else { Ok(rows) }
}
