//! Puts the accesses of a warp's lanes together into requests, and adds up what they cost.
//!
//! The n-th accesses that the lanes make at one place in the source, since they last met, are one request.

use super::regions::Region;
use crate::profile::{Cost, Line, Operation, Request};
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpsafe_abi::WARP_THREADS;
use warpsafe_device::executor::{Access, Site, Touch};

/// The widest access of a GPU.
const MAX_WIDTH: usize = 16;
/// The address of a lane that sits a request out.
const ABSENT: usize = usize::MAX;

#[derive(Default)]
pub struct Requests {
    /// By the address of the site, the kind of access and its bytes, and whether the memory is shared.
    numbers: FxHashMap<(usize, Operation, usize, bool), usize>,
    places: Vec<Place>,
}

struct Place {
    site: Site,
    operation: Operation,
    is_shared: bool,
    bytes: usize,
    /// With no lanes yet.
    request: Request,
    /// Each thread's addresses since its warp last met.
    open: Vec<Vec<usize>>,
    cost: Cost,
}

impl Requests {
    #[inline]
    pub fn add(&mut self, access: &Access, region: &Region, thread: usize, threads: usize) {
        let operation = match access.touch {
            Touch::Read | Touch::Get => Operation::Load,
            Touch::Write | Touch::Set => Operation::Store,
            Touch::Update | Touch::Compare => Operation::Update,
            Touch::Claim => return,
        };
        let (site, bytes, is_shared) = (access.site, access.bytes, region.is_shared());
        let number = *self
            .numbers
            .entry((std::ptr::from_ref(site).addr(), operation, bytes, is_shared))
            .or_insert_with(|| {
                let (width, lanes) = (access.align.min(MAX_WIDTH), [None; WARP_THREADS]);
                let request =
                    Request { lanes, width, element_bytes: region.element_bytes, pitch: region.pitch };
                let open = vec![Vec::new(); threads];
                self.places.push(Place {
                    site,
                    operation,
                    is_shared,
                    bytes,
                    request,
                    open,
                    cost: Cost::default(),
                });
                self.places.len() - 1
            });
        let base = if is_shared { region.start } else { 0 };
        let address = if access.pointer.is_null() { ABSENT } else { access.pointer.addr() - base };
        self.places[number].open[thread].push(address);
    }

    /// These threads, which are whole warps, have met or ended.
    pub fn close(&mut self, threads: Range<usize>) {
        for Place { open, cost, request, bytes, is_shared, .. } in &mut self.places {
            for warp in open[threads.clone()].chunks_mut(WARP_THREADS) {
                for nth in 0..warp.iter().map(Vec::len).max().unwrap_or(0) {
                    for start in (0..*bytes).step_by(request.width) {
                        let address = |lane: usize| {
                            warp[lane].get(nth).filter(|&&at| at != ABSENT).map(|at| at + start)
                        };
                        cost.count(Request { lanes: std::array::from_fn(address), ..*request }, *is_shared);
                    }
                }
                warp.iter_mut().for_each(Vec::clear);
            }
        }
    }

    pub fn lines(self, kernel: &'static str) -> impl Iterator<Item = Line> {
        self.places.into_iter().filter(|place| place.cost.requests > 0).map(move |place| {
            let Place { site, operation, is_shared, cost, .. } = place;
            Line { kernel, file: site.file(), line: site.line(), is_shared, operation, cost }
        })
    }
}
