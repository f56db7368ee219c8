//! `saxpy`, launched alone and in graphs.

use super::Sides;
use crate::Result;
use crate::table::Row;
use cudarc::driver::sys::CUgraphInstantiate_flags;
use cudarc::driver::sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
use cudarc::driver::{DevicePtr, result};
use warpsafe::{Device, Launch};
use warpsafe_examples::elementwise::saxpy;

const SAXPY: &str = concat!(include_str!("../twins/cuda/common.cu"), include_str!("../twins/cuda/lines.cu"));

pub fn run(sides: &Sides) -> Result<Vec<Row>> {
    let (Sides { device, peer }, mut rows) = (sides, Vec::new());
    let (function, stream) = (peer.compile(SAXPY)?.load_function("saxpy")?, &peer.stream);
    for (mut len, nodes) in [(1_usize, 0), (1, 1), (1, 10), (1, 1000), (1 << 24, 10)] {
        let (x, mut y, blocks) = (device.zeros(len)?, device.zeros(len)?, len.div_ceil(1024));
        let mut ours = |device: &Device| device.launch(saxpy, Launch::Blocks(blocks), (1.0, &x, &mut y));

        let buffers = [stream.alloc_zeros::<f32>(len)?, stream.alloc_zeros::<f32>(len)?];
        let (mut a, [mut from, mut to]) =
            (1.0_f32, buffers.each_ref().map(|buffer| buffer.device_ptr(stream).0));
        let mut arguments =
            [(&raw mut a).cast(), (&raw mut from).cast(), (&raw mut to).cast(), (&raw mut len).cast()];
        let (function, grid) = (function.cu_function(), (blocks as u32, 1, 1));
        // SAFETY: these are the twin's four arguments.
        let mut theirs = || unsafe {
            Ok(result::launch_kernel(function, grid, (256, 1, 1), 0, stream.cu_stream(), &mut arguments)?)
        };
        if nodes == 0 {
            rows.push(sides.race("launch".into(), || ours(device), theirs)?);
            continue;
        }
        let mut graph = device.capture(|device| (0..nodes).try_for_each(|_| ours(device)))?;
        stream.begin_capture(CU_STREAM_CAPTURE_MODE_RELAXED)?;
        (0..nodes).try_for_each(|_| theirs())?;
        let twin = stream.end_capture(CUgraphInstantiate_flags(0))?.ok_or("nothing was captured")?;
        // SAFETY: its buffers are alive.
        let replay = || unsafe { Ok(result::graph::launch(twin.cu_graph_exec(), stream.cu_stream())?) };
        rows.push(sides.race(format!("graph/{nodes} x saxpy of {len}"), || graph.replay(), replay)?);
    }
    Ok(rows)
}
