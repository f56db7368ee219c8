//! Safe kernels from the gallery, each beside the same algorithm in CUDA C++.

mod cases;
mod pair;

use crate::Result;
use crate::peer::Peer;
use crate::table::Row;
use pair::Bench;
use warpsafe::Device;
use warpsafe_examples::compute::{SHA_ROUNDS, SHA_START};

pub fn run(only: &str) -> Result<Vec<Row>> {
    let device = Device::gpu(0)?;
    eprintln!("on {device}");
    let bench = Bench::new(device, Peer::open()?, &source())?;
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

fn source() -> String {
    let define =
        |name: &str, words: &[u32]| format!("#define {name} {words:?}\n").replace('[', "{").replace(']', "}");
    let files = [
        include_str!("cuda/common.cu"),
        include_str!("cuda/lines.cu"),
        include_str!("cuda/tiles.cu"),
        include_str!("cuda/butterflies.cu"),
        include_str!("cuda/rows.cu"),
        include_str!("cuda/compute.cu"),
        include_str!("cuda/search.cu"),
        include_str!("cuda/graphics.cu"),
    ];
    define("SHA_START", &SHA_START) + &define("SHA_ROUNDS", &SHA_ROUNDS) + &files.concat()
}
