//! The CPU executor: blocks are spread over the cores, and a block's threads are fibers on one core.

mod agreement;
mod block;
mod grid;
mod panics;
mod scheduler;

use super::{Backend, Job, SHARED_BYTES};
use crate::Error;
use crate::embedded::Identity;
use std::alloc::{self, Layout};
use std::any::TypeId;
use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{ptr, thread};
use warpsafe_abi::MAX_SHARED_BYTES;
use warpsafe_abi::image::CompiledKernel;

/// The fibers that may exist at a time. Each takes two of the 65,530 memory mappings
/// that Linux allows a process by default.
const MAX_FIBERS: u32 = 16_384;

pub struct Cpu {
    name: String,
    cores: usize,
    static_shared_bytes: Mutex<HashMap<TypeId, u64>>,
}

impl Cpu {
    pub fn new() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let name = format!("the CPU ({cores} {})", if cores == 1 { "core" } else { "cores" });
        Self { name, cores, static_shared_bytes: Mutex::default() }
    }

    /// Refuses what a GPU would. A kernel that the device build never saw counts only its dynamic bytes.
    fn check_shared_bytes(&self, kernel: &Identity, dynamic: u128) -> Result<(), Error> {
        let look_up = || kernel.find().map_or(0, |compiled| compiled.shared_bytes);
        let fixed = *self.static_shared_bytes.lock().unwrap().entry(kernel.id).or_insert_with(look_up);
        kernel.within(SHARED_BYTES, u128::from(fixed) + dynamic, MAX_SHARED_BYTES)
    }
}

fn pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

fn resident_blocks(block_threads: u32) -> usize {
    (MAX_FIBERS / block_threads) as usize
}

impl Backend for Cpu {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_gpu(&self) -> bool {
        false
    }

    fn max_shared_bytes(&self) -> usize {
        MAX_SHARED_BYTES
    }

    fn cache_bytes(&self) -> usize {
        0
    }

    fn resident_blocks(
        &self,
        kernel: &Identity,
        block_threads: u32,
        shared_bytes: usize,
    ) -> Result<usize, Error> {
        self.check_shared_bytes(kernel, shared_bytes as u128)?;
        Ok(resident_blocks(block_threads))
    }

    fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        // SAFETY: the size is not zero.
        match unsafe { alloc::alloc(layout) }.expose_provenance() {
            0 => Err(Error::OutOfMemory { bytes: layout.size() as u128, device: self.name.clone() }),
            address => Ok(address as u64),
        }
    }

    unsafe fn free(&self, address: u64, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe { alloc::dealloc(pointer(address), layout) }
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { pointer(address).write_bytes(0, bytes) };
        Ok(())
    }

    unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { self.write(to, pointer(from), bytes) }
    }

    unsafe fn write(&self, address: u64, from: *const u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { pointer(address).copy_from_nonoverlapping(from, bytes) };
        Ok(())
    }

    unsafe fn read(&self, address: u64, to: *mut u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { pointer(address).copy_to_nonoverlapping(to, bytes) };
        Ok(())
    }

    fn load(&self, _: &Identity, _: &CompiledKernel) -> Result<(), Error> {
        Ok(())
    }

    unsafe fn launch(&self, job: &Job) -> Result<(), Error> {
        self.check_shared_bytes(&job.kernel, job.dynamic_shared_bytes)?;
        let workers = self.cores.min(job.blocks as usize).min(resident_blocks(job.block_threads));
        // SAFETY: passed on to the caller.
        unsafe { grid::run(job, workers) }
    }

    fn synchronize(&self) -> Result<(), Error> {
        Ok(())
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<(), Error>) -> Result<Duration, Error> {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    }
}
