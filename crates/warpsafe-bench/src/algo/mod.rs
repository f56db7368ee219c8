//! warpsafe-algo beside the fastest of CUB, cuBLAS, PyTorch and torch.compile.

mod data;
mod libraries;
mod lines;
mod matrices;
mod race;
mod sorts;
mod suites;
mod tensor;
mod torch;

use crate::Result;
use crate::peer::Peer;
use crate::table::Row;
use libraries::Libraries;
use race::{Bench, Measured};
use std::path::Path;
use torch::Torch;
use warpsafe::Device;
use warpsafe_algo::Algorithms;

pub fn run(suite: &str, only: &str, cache: &Path, has_torch: bool) -> Result<Vec<Row>> {
    let (suite, cases) = match suite {
        "algo" => ("algo", suites::TUNED),
        "tensor" => ("tensor", tensor::CASES),
        _ => ("algo-untuned", suites::UNTUNED),
    };
    let (torch, peer) = (has_torch.then(Torch::start).transpose()?, Peer::open()?);
    let libraries = Libraries::load(cache, &peer.architecture()?)?;
    // SAFETY: the device is dropped before the stream, and a graph runs only within its own case.
    let device = unsafe { Device::on_stream(peer.stream.cu_stream().cast()) }?;
    eprintln!("on {device}");
    let mut rows = Vec::new();
    for (name, case) in cases.iter().filter(|(name, _)| name.contains(only)) {
        let (algo, libraries, torch) = (&Algorithms::new(&device), &libraries, torch.as_ref());
        let measured = case(&Bench { device: &device, algo, peer: &peer, libraries, torch });
        let Measured { ours_us, peers, floor_us } = measured.map_err(|error| format!("{name}: {error}"))?;
        eprintln!("{name}: {ours_us:.2} us, against {peers:.2?}");
        // The peers on tensor cores do different work, so each gets a row.
        let fastest = peers.iter().map(|&(_, us)| us).fold(f64::INFINITY, f64::min);
        for (peer, peer_us) in peers.into_iter().filter(|&(_, us)| suite == "tensor" || us == fastest) {
            rows.push(Row { suite, case: name.to_string(), ours_us, peer, peer_us, floor_us });
        }
    }
    if rows.is_empty() {
        Err(format!("no case that has a peer has {only:?} in its name").into())
    } else {
        Ok(rows)
    }
}
