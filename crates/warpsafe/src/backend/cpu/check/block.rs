//! Checks the accesses of one block.

use super::Checker;
use super::clocks::Clocks;
use super::regions::{Region, Regions};
use super::requests::Requests;
use super::shadow::{Circumstances, Fault, PAGE_BYTES, Record};
use super::spins::{Idler, Poller};
use crate::backend::cpu::grid::Place;
use crate::backend::cpu::teams::Teams;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::slice;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use warpsafe_abi::Level;
use warpsafe_device::executor::{Access, Memory, Origin, Touch};

pub struct BlockChecker<'a> {
    launch: &'a Checker,
    idler: &'a Idler,
    is_sampled: bool,
    pub clocks: Clocks<'a>,
    regions: Regions,
    pub requests: Requests,
    pollers: Vec<Poller>,
}

/// What a thread does after an access that is allowed.
#[derive(PartialEq, Eq)]
pub enum Next {
    GoOn,
    /// It may be waiting for another thread.
    GiveWay,
}

impl<'a> BlockChecker<'a> {
    pub fn new(launch: &'a Checker, idler: &'a Idler, block: u32, teams: Teams, requests: Requests) -> Self {
        let (clocks, is_sampled) = (Clocks::new(&launch.graph, block, teams), launch.samples(block));
        let (regions, pollers) = (Regions::default(), vec![Poller::default(); teams.threads()]);
        idler.progress(&launch.stalls);
        Self { launch, idler, is_sampled, clocks, regions, requests, pollers }
    }

    pub fn threads(&self) -> usize {
        self.pollers.len()
    }

    pub fn renumber(&mut self, block: u32) {
        (self.clocks.block, self.is_sampled) = (block, self.launch.samples(block));
    }

    /// A block outside the sample still passes on what its atomics order, so its memory is known too.
    pub fn register(&mut self, memory: &Memory) -> u32 {
        self.regions.register(memory, &self.launch.buffers)
    }

    /// Shuffles and votes bring threads together, but only a barrier orders their accesses.
    pub fn meet(&mut self, team: Level, thread: usize, is_barrier: bool) {
        self.requests.close(self.clocks.teams.members(team, thread));
        if is_barrier {
            self.clocks.pass_barrier(team, thread);
        }
    }

    #[inline]
    pub fn access(&mut self, thread: u32, origin: Origin, access: &Access) -> Result<Next, String> {
        let (threads, touch) = (self.threads(), access.touch);
        let region = self.regions.numbered(origin.number).ok_or("this shared memory has been dropped")?;
        let offset = access.pointer.addr().wrapping_sub(region.start);
        if origin.is_raw {
            expect_valid(region, offset, origin, access)?;
        }
        if self.is_sampled && touch != Touch::Claim {
            if !origin.is_bulk {
                self.requests.add(access, region, thread as usize, threads);
            }
            if !access.pointer.is_null() {
                let known =
                    Circumstances { starts_uninitialised: region.is_shared(), ..Circumstances::default() };
                visit(region, offset, thread, access, &mut self.clocks, || (touch, known))?;
            }
        }
        match touch {
            Touch::Read if origin.is_raw => return self.poll(thread, access),
            // A block that waits for another may well share what it saw through a box.
            Touch::Write if origin.is_raw || !region.is_shared() => self.idler.progress(&self.launch.stalls),
            _ => {}
        }
        Ok(Next::GoOn)
    }

    pub fn atomic(
        &mut self,
        thread: u32,
        access: &Access,
        operation: &mut dyn FnMut(),
    ) -> Result<Next, String> {
        let (threads, address) = (self.threads(), access.pointer.addr());
        let Some(region) = self.regions.at(address) else {
            operation();
            return self.poll(thread, access);
        };
        if self.is_sampled {
            self.requests.add(access, region, thread as usize, threads);
        }
        let mut has_changed = false;
        // The page is locked meanwhile, so the element and its record change together.
        visit(region, address - region.start, thread, access, &mut self.clocks, || {
            let before = hash_of(access);
            operation();
            let stores = hash_of(access);
            has_changed = stores != before;
            let touch =
                if access.touch == Touch::Compare && !has_changed { Touch::Get } else { access.touch };
            let starts_uninitialised = region.is_shared() && self.is_sampled;
            (touch, Circumstances { starts_uninitialised, stores })
        })?;
        if has_changed {
            self.idler.progress(&self.launch.stalls);
            return Ok(Next::GoOn);
        }
        self.poll(thread, access)
    }

    fn poll(&mut self, thread: u32, access: &Access) -> Result<Next, String> {
        let (poller, address) = (&mut self.pollers[thread as usize], access.pointer.addr());
        if !poller.read(address) {
            return Ok(Next::GoOn);
        } else if !self.idler.is_endless(poller, self.launch.checks.patience, &self.launch.stalls) {
            return Ok(Next::GiveWay);
        }
        let element = self.regions.at(address).map(|region| region.element_at(address - region.start));
        Err(format!(
            "endless wait: this thread keeps reading {}, and all the others that can run are waiting too. If this \
            loop does end, raise `Checks::patience`",
            element.unwrap_or("an element that nothing can write".into())
        ))
    }
}

fn hash_of(access: &Access) -> u64 {
    // SAFETY: these bytes are in bounds, and other threads change them only under the lock or in a race.
    let bytes = unsafe { slice::from_raw_parts(access.pointer.cast::<AtomicU8>(), access.bytes) };
    bytes.iter().fold(0_u64, |hash, byte| FxBuildHasher.hash_one((hash, byte.load(Relaxed))))
}

fn expect_valid(region: &Region, offset: usize, origin: Origin, access: &Access) -> Result<(), String> {
    let (what, element) = (name(access.touch), || region.element_at(offset));
    if access.bytes > 0 && !region.holds(offset, access.bytes) {
        let (bytes, size) = (access.bytes, region.size());
        Err(format!(
            "out of bounds: this {what} of {bytes} bytes is at {}, which has {size} elements",
            element()
        ))
    } else if !(access.pointer.addr() | if region.is_shared() { offset } else { 0 })
        .is_multiple_of(access.align)
    {
        let align = access.align;
        Err(format!(
            "misaligned: this {what} needs a multiple of {align} bytes, but is at byte {offset}, in {}",
            element()
        ))
    } else if access.touch == Touch::Write && origin.is_read_view {
        Err(format!("this write to {} is through a pointer from a view that may only be read", element()))
    } else {
        Ok(())
    }
}

/// `perform` runs once, under the lock of the first page.
#[inline]
fn visit(
    region: &Region,
    start: usize,
    thread: u32,
    access: &Access,
    clocks: &mut Clocks,
    perform: impl FnOnce() -> (Touch, Circumstances),
) -> Result<(), String> {
    let Some(pages) = &region.pages else { return Ok(()) };
    let (mut offset, end) = (start, start + access.bytes);
    let Some(mut page) = pages.get(offset / PAGE_BYTES).map(|page| page.lock().unwrap()) else {
        return Ok(());
    };
    let (touch, circumstances) = perform();
    clocks.element = access.pointer.addr();
    let record = Record { moment: clocks.moment(thread), site: access.site, touch };
    while offset < end {
        let bytes = (end - offset).min(PAGE_BYTES - offset % PAGE_BYTES);
        let visited = page.visit((offset % PAGE_BYTES, bytes), record, circumstances, clocks);
        visited.map_err(|fault| explain(fault, touch, &region.element_at(start), clocks.teams))?;
        offset += bytes;
        if offset < end {
            page = pages[offset / PAGE_BYTES].lock().unwrap();
        }
    }
    Ok(())
}

#[cold]
fn explain(fault: Fault, touch: Touch, element: &str, teams: Teams) -> String {
    let describe = |Record { moment, site, touch }: Record| {
        let Place { block, thread } = teams.place(moment.block, moment.thread);
        format!("the {} at {site}, in block {block}, thread {thread}", name(touch))
    };
    match fault {
        Fault::Uninitialised => {
            format!("uninitialised: this {} is of {element}, which nothing has written", name(touch))
        }
        Fault::Race(other) => {
            format!("data race on {element}: nothing orders this {} and {}", name(touch), describe(other))
        }
        Fault::Overwritten(other) => {
            format!("two values are set in {element}: nothing orders this `set` and {}", describe(other))
        }
    }
}

fn name(touch: Touch) -> &'static str {
    match touch {
        Touch::Read => "read",
        Touch::Write => "write",
        Touch::Get => "atomic read",
        Touch::Set => "`set`",
        Touch::Update | Touch::Compare => "atomic update",
        Touch::Claim => "atomic",
    }
}
