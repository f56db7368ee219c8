//! The CPU executor: blocks are spread over the cores, and a block's threads are fibers on one core.
//!
//! The blocks of a cluster are scheduled and checked as one, so in this module a block stands for all of its cluster.

mod agreement;
mod block;
mod check;
mod grid;
mod panics;
mod scheduler;
mod teams;

use super::{Backend, Command, Job, Region, Replay, SHARED_BYTES, Stamp, Ticket};
use crate::embedded::Identity;
use crate::{Checks, Error, Occupancy, Profile, Properties};
use std::alloc::{self, Layout};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ffi::c_void;
use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{ptr, thread};
use warpsafe_abi::MAX_SHARED_BYTES;
use warpsafe_abi::image::CompiledKernel;

/// The fibers that may exist at a time. Each takes two of the 65,530 memory mappings
/// that Linux allows a process by default.
const MAX_FIBERS: u32 = 16_384;

/// A command is done when its call returns, so a stream is never behind.
#[derive(Clone)]
pub struct Cpu {
    properties: Arc<Properties>,
    static_shared_bytes: Arc<Mutex<HashMap<TypeId, u64>>>,
    checks: Option<Checks>,
    profile: Arc<Mutex<Profile>>,
}

impl Cpu {
    pub fn new(checks: Option<Checks>) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let properties = Properties {
            name: format!(
                "the CPU ({cores} {}{})",
                if cores == 1 { "core" } else { "cores" },
                if checks.is_some() { ", checked" } else { "" }
            ),
            compute_capability: None,
            processors: cores,
            threads_per_processor: (MAX_FIBERS as usize).div_ceil(cores),
            max_shared_bytes: MAX_SHARED_BYTES,
            cache_bytes: 0,
            memory_bytes: None,
        };
        Self {
            properties: properties.into(),
            static_shared_bytes: Arc::default(),
            checks,
            profile: Arc::default(),
        }
    }

    /// Refuses what a GPU would. A kernel that the device build never saw counts only its dynamic bytes.
    fn check_shared_bytes(&self, kernel: &Identity, dynamic: u128) -> Result<(), Error> {
        let look_up = || kernel.find(None).map_or(0, |compiled| compiled.shared_bytes);
        let fixed = *self.static_shared_bytes.lock().unwrap().entry(kernel.id).or_insert_with(look_up);
        kernel.within(SHARED_BYTES, u128::from(fixed) + dynamic, MAX_SHARED_BYTES)
    }

    unsafe fn launch(&self, job: &Job) -> Result<(), Error> {
        self.check_shared_bytes(&job.kernel, job.dynamic_shared_bytes)?;
        let checker = self.checks.map(|checks| check::Checker::new(checks, job));
        let seed = self.checks.and_then(|checks| checks.seed);
        let cores = if seed.is_some() { 1 } else { self.properties.processors };
        let workers = cores.min(job.resident_clusters()).min(job.clusters() as usize);
        // SAFETY: passed on to the caller.
        let mut result = unsafe { grid::run(job, workers, checker.as_ref()) };
        if let Some(checker) = &checker {
            self.profile.lock().unwrap().add(checker.profile.lock().unwrap().lines().to_vec());
        }
        if let (Err(Error::Kernel(failure)), Some(seed)) = (&mut result, seed) {
            failure.message += &format!(" (with the seed {seed})");
        }
        result
    }
}

fn pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

fn resident_blocks(block_threads: u32) -> usize {
    (MAX_FIBERS / block_threads) as usize
}

impl Job {
    fn clusters(&self) -> u32 {
        self.blocks / self.kernel.cluster_blocks
    }

    fn resident_clusters(&self) -> usize {
        resident_blocks(self.block_threads * self.kernel.cluster_blocks)
    }
}

impl Backend for Cpu {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn free_bytes(&self) -> Result<Option<usize>, Error> {
        Ok(None)
    }

    fn occupancy(&self, kernel: &Identity, threads: u32, shared_bytes: u128) -> Result<Occupancy, Error> {
        self.check_shared_bytes(kernel, shared_bytes)?;
        Ok(Occupancy::of(
            resident_blocks(threads * kernel.cluster_blocks) * kernel.cluster_blocks as usize,
            threads,
            &self.properties,
        ))
    }

    fn take_profile(&self) -> Option<Profile> {
        self.checks.map(|_| std::mem::take(&mut *self.profile.lock().unwrap()))
    }

    fn load(&self, _: &Identity, _: &CompiledKernel) -> Result<(), Error> {
        Ok(())
    }

    unsafe fn sibling(&self, stream: Option<*mut c_void>) -> Result<Arc<dyn Backend>, Error> {
        match stream {
            Some(_) => {
                Err(Error::Argument { name: "stream", problem: "is a GPU's, and this is the CPU".into() })
            }
            None => Ok(Arc::new(self.clone())),
        }
    }

    fn with_handle(&self, work: &mut dyn FnMut(*mut c_void)) -> Result<(), Error> {
        work(ptr::null_mut());
        Ok(())
    }

    fn allocate(&self, layout: Layout, _: bool) -> Result<u64, Error> {
        // SAFETY: the size is not zero.
        match unsafe { alloc::alloc(layout) }.expose_provenance() {
            0 => {
                Err(Error::OutOfMemory { bytes: layout.size() as u128, device: self.properties.name.clone() })
            }
            address => Ok(address as u64),
        }
    }

    unsafe fn free(&self, address: u64, layout: Layout, _: bool) {
        // SAFETY: passed on to the caller.
        unsafe { alloc::dealloc(pointer(address), layout) }
    }

    unsafe fn run(&self, command: &Command) -> Result<Ticket, Error> {
        // SAFETY: passed on to the caller.
        unsafe {
            let row = |region: &Region, row: usize| pointer(region.address).add(row * region.pitch);
            match command {
                Command::Zero(to) => (0..to.rows).for_each(|at| row(to, at).write_bytes(0, to.width)),
                Command::Copy { from, to, .. } => {
                    (0..to.rows).for_each(|at| row(to, at).copy_from_nonoverlapping(row(from, at), to.width));
                }
                Command::Launch(job) => self.launch(job)?,
            }
        }
        Ok(0)
    }

    unsafe fn instantiate(self: Arc<Self>, commands: Vec<Command>) -> Result<Replay, Error> {
        // SAFETY: passed on to the caller.
        Ok(Box::new(move || commands.iter().try_fold(0, |_, command| unsafe { self.run(command) })))
    }

    fn ticket(&self) -> Ticket {
        0
    }

    fn stamp(&self) -> Result<Box<dyn Stamp>, Error> {
        Ok(Box::new(Instant::now()))
    }

    fn is_past(&self, _: Ticket) -> bool {
        true
    }

    fn follow(&self, other: &dyn Backend, ticket: Ticket, stamp: Option<&dyn Stamp>) -> Result<(), Error> {
        other.finish(ticket, stamp)
    }

    fn reach(&self, _: Ticket, _: Option<&dyn Stamp>) -> Result<(), Error> {
        Ok(())
    }

    fn finish(&self, _: Ticket, _: Option<&dyn Stamp>) -> Result<(), Error> {
        Ok(())
    }

    fn synchronize(&self) -> Result<(), Error> {
        Ok(())
    }
}

impl Stamp for Instant {
    fn is_reached(&self) -> Result<bool, Error> {
        Ok(true)
    }

    fn since(&self, start: &dyn Stamp) -> Result<Duration, Error> {
        Ok(self.duration_since(*(start as &dyn Any).downcast_ref().expect("the CPU's stamps are instants")))
    }
}
