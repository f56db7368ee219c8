//! Work that is recorded once and queued many times.

use crate::backend::{Backend, Command, Replay};
use crate::memory::{Kind, Memory};
use crate::order::{Access, Accesses};
use crate::{Device, Error};
use std::sync::{Arc, Mutex};
use std::{fmt, ptr};

/// Launches, copies and clears that one call queues. See [`Device::capture`].
///
/// It keeps the memory of every buffer that it uses, and may be dropped while it runs.
pub struct Graph {
    replay: Replay,
    stream: Arc<dyn Backend>,
    accesses: Accesses<'static>,
    _arguments: Vec<Arc<Memory>>,
}

impl Graph {
    /// Queues the work on the stream that captured it, with whatever its buffers hold by then.
    pub fn replay(&mut self) -> Result<(), Error> {
        self.accesses.around(&self.stream, &mut self.replay)
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Graph").field(&self.stream.properties().name).finish()
    }
}

pub struct Capture {
    commands: Vec<Command>,
    accesses: Vec<Access<'static>>,
    /// The CPU, in whose memory each launch's arguments are kept.
    host: Arc<dyn Backend>,
    arguments: Vec<Arc<Memory>>,
}

impl Capture {
    /// # Safety
    ///
    /// As [`Device::submit`].
    pub unsafe fn add(
        &mut self,
        stream: &dyn Backend,
        mut command: Command,
        accesses: &Accesses,
    ) -> Result<(), Error> {
        if accesses.0.iter().any(|it| it.memory.as_ref().is_none_or(|memory| memory.kind == Kind::Borrowed)) {
            return Err(Error::Capture("keep another library's buffer"));
        }
        if let Command::Launch(job) = &mut command {
            // This loads the kernel, and refuses here a launch that would be refused later.
            stream.occupancy(&job.kernel, job.block_threads, job.dynamic_shared_bytes)?;
            let kept = Memory::new(&self.host, job.layout, Kind::Device)?;
            let copy = ptr::with_exposed_provenance_mut::<u8>(kept.address as usize);
            // SAFETY: both have this layout, and the arguments are `Copy`.
            unsafe { copy.copy_from_nonoverlapping(job.arguments.cast(), job.layout.size()) };
            job.arguments = copy.cast();
            self.arguments.push(kept);
        }
        self.commands.push(command);
        self.accesses.extend(accesses.0.iter().map(Access::keep));
        Ok(())
    }
}

impl Device {
    /// Records what `work` queues on the device that it is given, and runs none of it.
    ///
    /// A value that is passed to a kernel is recorded too, so put one that changes in a buffer. A buffer that
    /// `work` makes is allocated once, and zeroed by each replay. What waits, such as `download`, is an error.
    ///
    /// ```
    /// # use warpsafe::prelude::*;
    /// # let device = Device::cpu();
    /// let mut count = device.zeros::<u32>(1)?;
    /// let step = |_: Block<32>, count: Output<[u32]>| _ = count.atomic()[0].add(1);
    /// let mut graph = device.capture(|device| device.launch(step, Launch::Blocks(1), (&mut count,)))?;
    /// graph.replay()?;
    /// graph.replay()?;
    /// assert_eq!(device.download(&count)?, [64]);
    /// # Ok::<(), warpsafe::Error>(())
    /// ```
    pub fn capture(&self, work: impl FnOnce(&Device) -> Result<(), Error>) -> Result<Graph, Error> {
        self.expect_live("capture another graph")?;
        let (commands, accesses, arguments) = Default::default();
        let capture = Capture { commands, accesses, arguments, host: crate::backend::cpu(None) };
        let recorder = Self { capture: Some(Mutex::new(capture).into()), ..Self::new(self.backend.clone()) };
        work(&recorder)?;
        recorder.into_graph()
    }

    fn into_graph(self) -> Result<Graph, Error> {
        let Capture { commands, mut accesses, arguments, .. } =
            self.capture.expect("it is a recorder").into_inner().unwrap();
        // With one access for each allocation, a replay's cost does not grow with the commands.
        accesses.sort_by_key(Access::key);
        accesses.dedup_by(|next, kept| {
            let is_same = next.key() == kept.key();
            if is_same {
                kept.bytes = kept.bytes.start.min(next.bytes.start)..kept.bytes.end.max(next.bytes.end);
                kept.is_write |= next.is_write;
            }
            is_same
        });
        // SAFETY: the graph keeps the memory and the arguments, and orders each replay.
        let replay = unsafe { self.backend.clone().instantiate(commands) }?;
        Ok(Graph { replay, stream: self.backend, accesses: Accesses(accesses.into()), _arguments: arguments })
    }

    pub(crate) fn expect_live(&self, action: &'static str) -> Result<(), Error> {
        if self.capture.is_some() { Err(Error::Capture(action)) } else { Ok(()) }
    }
}
