//! Times an algorithm and its peers on one stream and on the same input.

use super::libraries::Libraries;
use super::torch::Torch;
use crate::peer::Peer;
use crate::{Result, timing};
use cudarc::driver::sys::CUgraphInstantiate_flags;
use cudarc::driver::sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
use std::time::Duration;
use warpsafe::Device;
use warpsafe_algo::Algorithms;

/// An empty node of a graph takes this long.
const NODE_US: f64 = 0.8;
/// A second peer that takes this many times as long as the first is not timed further.
const FAR_SLOWER: f64 = 2.0;
/// A graph holds calls for about this long.
const GRAPH_TIME: Duration = Duration::from_millis(1);

pub struct Bench<'a> {
    pub device: &'a Device,
    pub algo: &'a Algorithms<'a>,
    pub peer: &'a Peer,
    pub libraries: &'a Libraries,
    pub torch: Option<&'a Torch>,
}

pub struct Measured {
    pub ours_us: f64,
    pub peers: Vec<(&'static str, f64)>,
    pub floor_us: f64,
}

/// What an algorithm is compared with.
#[derive(Default)]
pub struct Rivals<'a> {
    /// The library's name, and its function's without the type.
    pub functions: &'a [(&'static str, &'static str)],
    pub element: &'static str,
    pub arguments: &'a [u64],
    /// The operation and the sizes for PyTorch, if it has one that takes such data.
    pub torch: Option<(&'static str, &'a [usize])>,
    /// The least that the case must move and compute.
    pub bytes: usize,
    pub flops: usize,
    /// Whether a side waits for the device. Otherwise both are timed in a graph, which leaves the host out.
    pub waits: bool,
}

type Work<'a> = &'a mut dyn FnMut() -> Result<()>;

impl Bench<'_> {
    pub fn race<T>(
        &self,
        mut ours: impl FnMut() -> std::result::Result<T, warpsafe::Error>,
        rivals: Rivals,
    ) -> Result<Measured> {
        let (stream, floor_us) =
            (self.peer.stream.cu_stream().cast(), self.peer.floor_us(rivals.bytes, rivals.flops));
        let in_graph = !rivals.waits;
        let mut ours = || Ok(ours().map(drop)?);
        let mut ours = self.timer(&mut ours, in_graph)?;
        let (mut ours_us, mut peers) = (Vec::new(), Vec::new());
        for &(library, function) in rivals.functions {
            let (entry, mut bytes) = (self.libraries.entry(&format!("{function}_{}", rivals.element))?, 0);
            // SAFETY: each case passes what its peers take.
            let call = |scratch, bytes: &mut usize| match unsafe {
                entry(rivals.arguments.as_ptr(), scratch, bytes, stream)
            } {
                0 => Result::Ok(()),
                code => Err(format!("{function} failed with {code}").into()),
            };
            call(0, &mut bytes)?;
            let scratch = self.device.zeros::<u8>(bytes.max(1))?;
            let mut theirs = || call(scratch.address(), &mut bytes);
            theirs()?;
            let probe_us = self.peer.time(1, &mut theirs)?.as_secs_f64() * 1e6;
            if peers.iter().any(|&(_, us)| probe_us > FAR_SLOWER * us) {
                continue;
            }
            let times = timing::side_by_side([&mut ours, &mut self.timer(&mut theirs, in_graph)?])?;
            ours_us.push(times[0]);
            peers.push((library, times[1]));
        }
        // The time beside the fastest peer counts.
        let ours_us = match (0..peers.len()).min_by(|&a, &b| peers[a].1.total_cmp(&peers[b].1)) {
            Some(fastest) => ours_us[fastest],
            None => timing::side_by_side([&mut ours])?[0],
        };
        self.device.synchronize()?;
        if let Some((torch, (operation, sizes))) = self.torch.zip(rivals.torch) {
            let sizes = Vec::from_iter(sizes.iter().map(usize::to_string)).join(" ");
            peers.extend(torch.time(&format!("{operation} {} {sizes}", rivals.element))?);
        }
        Ok(Measured { ours_us, peers, floor_us: floor_us.max(NODE_US) })
    }

    fn timer<'a>(
        &'a self,
        work: Work<'a>,
        in_graph: bool,
    ) -> Result<impl FnMut(u32) -> Result<Duration> + 'a> {
        // The first calls load the kernels and allocate their scratch memory.
        (0..2).try_for_each(|_| work())?;
        let (calls, mut graph) =
            (GRAPH_TIME.div_duration_f64(self.peer.time(1, &mut *work)?).ceil() as u32, None);
        if in_graph {
            self.peer.stream.begin_capture(CU_STREAM_CAPTURE_MODE_RELAXED)?;
            (0..calls).try_for_each(|_| work())?;
            graph = self.peer.stream.end_capture(CUgraphInstantiate_flags(0))?;
        }
        Ok(move |runs: u32| match &graph {
            Some(graph) => {
                let launches = runs.div_ceil(calls);
                Ok(self.peer.time(launches, || Ok(graph.launch()?))? * runs / (launches * calls))
            }
            None => self.peer.time(runs, &mut *work),
        })
    }
}
