//! Which accesses happen before which.
//!
//! A block runs on one core, so one counter orders its barriers and fences. What a thread has learnt through atomics is
//! a node in a graph of the launch: joining two costs nothing, and the graph is searched only when two accesses clash.

use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;
use warpsafe_abi::WARP_THREADS;

const WARP: u32 = WARP_THREADS as u32;

/// Who made an access, and when.
#[derive(Clone, Copy)]
pub struct Moment {
    pub block: u32,
    pub thread: u32,
    time: u32,
    /// The grid barriers before it.
    round: u32,
}

/// All that a thread had done, or had met at a barrier, by some time.
#[derive(Clone, Copy)]
struct Past {
    block: u32,
    thread: u32,
    own: u32,
    with_warp: u32,
    with_block: u32,
}

impl Past {
    #[inline]
    fn holds(&self, moment: &Moment) -> bool {
        let end = match moment.thread {
            thread if thread == self.thread => self.own,
            thread if thread / WARP == self.thread / WARP => self.with_warp.max(self.with_block),
            _ => self.with_block,
        };
        moment.block == self.block && moment.time < end
    }
}

/// What an atomic write after a fence tells whoever acquires it: all before the fence, and the write itself.
#[derive(Clone, Copy)]
struct Release {
    past: Past,
    element: usize,
    time: u32,
}

impl Release {
    fn holds(&self, moment: &Moment, element: usize) -> bool {
        let is_own =
            (moment.block, moment.thread, element) == (self.past.block, self.past.thread, self.element);
        self.past.holds(moment) || is_own && moment.time <= self.time
    }
}

/// A node's number. 0 knows nothing.
pub type Knowledge = u32;

#[derive(Default)]
pub struct Graph(Mutex<Vec<(Option<Release>, [Knowledge; 2])>>);

impl Graph {
    fn add(&self, release: Option<Release>, parents: [Knowledge; 2]) -> Knowledge {
        let mut nodes = self.0.lock().unwrap();
        nodes.push((release, parents));
        nodes.len() as Knowledge
    }

    pub fn join(&self, old: Knowledge, new: Knowledge) -> Knowledge {
        if old == 0 || new == 0 || old == new { old.max(new) } else { self.add(None, [new, old]) }
    }
}

#[derive(Clone, Default)]
struct Thread {
    known: Knowledge,
    /// What its atomic reads have brought, which counts from its next fence.
    brought: Vec<Knowledge>,
    last_brought: Knowledge,
    /// What its last fence passes on to its atomic writes.
    fenced: Option<(Past, Knowledge)>,
}

/// A search from one node, which goes on where the last question left it.
#[derive(Default)]
struct Search {
    root: Knowledge,
    waiting: VecDeque<Knowledge>,
    seen: FxHashSet<Knowledge>,
    found: FxHashMap<u32, Vec<Release>>,
}

pub struct Clocks<'a> {
    pub graph: &'a Graph,
    pub block: u32,
    /// The address of the access that is being checked.
    pub element: usize,
    now: u32,
    round: u32,
    block_barrier: u32,
    warp_barriers: Vec<u32>,
    threads: Vec<Thread>,
    has_acquired: bool,
    search: Search,
}

impl<'a> Clocks<'a> {
    pub fn new(graph: &'a Graph, block: u32, threads: usize) -> Self {
        let (warp_barriers, threads) = (vec![0; threads / WARP_THREADS], vec![Thread::default(); threads]);
        let (now, round, block_barrier, has_acquired, search) = Default::default();
        Self {
            graph,
            block,
            element: 0,
            now,
            round,
            block_barrier,
            warp_barriers,
            threads,
            has_acquired,
            search,
        }
    }

    #[inline]
    pub fn moment(&self, thread: u32) -> Moment {
        Moment { block: self.block, thread, time: self.now, round: self.round }
    }

    #[inline]
    fn past(&self, thread: u32, own: u32) -> Past {
        let (with_warp, with_block) = (self.warp_barriers[(thread / WARP) as usize], self.block_barrier);
        Past { block: self.block, thread, own, with_warp, with_block }
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn pass_grid_barrier(&mut self) {
        self.round += 1;
    }

    /// These threads, which are a warp or the block, have all met.
    pub fn pass_barrier(&mut self, threads: Range<usize>) {
        match threads.len() == self.threads.len() {
            true => self.block_barrier = self.tick(),
            false => self.warp_barriers[threads.start / WARP_THREADS] = self.tick(),
        }
        if self.has_acquired {
            let mut each = Vec::from_iter(self.threads[threads.clone()].iter().map(|thread| thread.known));
            each.sort_unstable();
            each.dedup();
            let all = each.into_iter().fold(0, |all, one| self.graph.join(all, one));
            self.threads[threads].iter_mut().for_each(|thread| thread.known = all);
        }
    }

    pub fn fence(&mut self, thread: u32) {
        let now = self.tick();
        let (past, own) = (self.past(thread, now), &mut self.threads[thread as usize]);
        self.has_acquired |= !own.brought.is_empty();
        own.known = own.brought.drain(..).fold(own.known, |known, new| self.graph.join(known, new));
        own.fenced = Some((past, own.known));
    }

    /// An atomic read found this at its element.
    pub fn bring(&mut self, thread: u32, knowledge: Knowledge) {
        let own = &mut self.threads[thread as usize];
        if knowledge != 0 && knowledge != own.last_brought {
            own.last_brought = knowledge;
            own.brought.push(knowledge);
        }
    }

    /// What an atomic write leaves at its element.
    pub fn release(&self, thread: u32) -> Knowledge {
        self.threads[thread as usize].fenced.map_or(0, |(past, known)| {
            self.graph.add(Some(Release { past, element: self.element, time: self.now }), [known, 0])
        })
    }

    /// Whether barriers alone put `earlier` before what `thread` does now.
    #[inline]
    pub fn is_plainly_before(&self, earlier: &Moment, thread: u32) -> bool {
        earlier.round < self.round || self.past(thread, u32::MAX).holds(earlier)
    }

    #[inline]
    pub fn is_before(&mut self, earlier: &Moment, thread: u32) -> bool {
        self.is_plainly_before(earlier, thread) || self.is_known(earlier, self.threads[thread as usize].known)
    }

    fn is_known(&mut self, earlier: &Moment, root: Knowledge) -> bool {
        if self.search.root != root {
            self.search = Search { root, waiting: [root].into(), ..Search::default() };
        }
        let (Search { waiting, seen, found, .. }, element) = (&mut self.search, self.element);
        if found
            .get(&earlier.block)
            .is_some_and(|all| all.iter().any(|release| release.holds(earlier, element)))
        {
            return true;
        }
        let nodes = self.graph.0.lock().unwrap();
        while let Some(node) = waiting.pop_front() {
            let Some(index) = node.checked_sub(1).filter(|_| seen.insert(node)) else { continue };
            let (release, parents) = nodes[index as usize];
            waiting.extend(parents);
            if let Some(release) = release {
                found.entry(release.past.block).or_default().push(release);
                if release.holds(earlier, element) {
                    return true;
                }
            }
        }
        false
    }
}
