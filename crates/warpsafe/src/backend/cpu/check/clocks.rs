//! Which accesses happen before which.
//!
//! A block runs on one core, so one counter orders its barriers and fences. What a thread has learnt through atomics is
//! a node in a graph of the launch: joining two costs nothing, and the graph is searched only when two accesses clash.

use crate::backend::cpu::teams::{LEVELS, Teams, side};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::sync::Mutex;
use warpsafe_abi::{Level, WARP_THREADS};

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
    /// When each of its teams last met.
    met: [u32; LEVELS.len()],
}

impl Past {
    #[inline]
    fn holds(&self, moment: &Moment, teams: &Teams) -> bool {
        let together =
            |level| teams.index(level, moment.thread as usize) == teams.index(level, self.thread as usize);
        moment.block == self.block
            && (moment.thread == self.thread && moment.time < self.own
                || LEVELS.into_iter().zip(self.met).any(|(level, met)| moment.time < met && together(level)))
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
    fn holds(&self, moment: &Moment, element: usize, teams: &Teams) -> bool {
        let is_own =
            (moment.block, moment.thread, element) == (self.past.block, self.past.thread, self.element);
        self.past.holds(moment, teams) || is_own && moment.time <= self.time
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
    pub teams: Teams,
    /// For each warp, when each of its teams last met.
    barriers: Vec<[u32; LEVELS.len()]>,
    threads: Vec<Thread>,
    has_acquired: bool,
    search: Search,
}

impl<'a> Clocks<'a> {
    pub fn new(graph: &'a Graph, block: u32, teams: Teams) -> Self {
        let (barriers, threads) =
            (vec![[0; _]; teams.threads() / WARP_THREADS], vec![Thread::default(); teams.threads()]);
        let (now, round, has_acquired, search) = Default::default();
        Self { graph, block, element: 0, now, round, teams, barriers, threads, has_acquired, search }
    }

    #[inline]
    pub fn moment(&self, thread: u32) -> Moment {
        Moment { block: self.block, thread, time: self.now, round: self.round }
    }

    #[inline]
    fn past(&self, thread: u32, own: u32) -> Past {
        Past { block: self.block, thread, own, met: self.barriers[thread as usize / WARP_THREADS] }
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn pass_grid_barrier(&mut self) {
        self.round += 1;
    }

    /// All of `thread`'s team have met.
    pub fn pass_barrier(&mut self, team: Level, thread: usize) {
        let (threads, now) = (self.teams.members(team, thread), self.tick());
        let warps = &mut self.barriers[threads.start / WARP_THREADS..threads.end / WARP_THREADS];
        warps.iter_mut().for_each(|met| met[side(team)] = now);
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
        earlier.round < self.round || self.past(thread, u32::MAX).holds(earlier, &self.teams)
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
            .is_some_and(|all| all.iter().any(|release| release.holds(earlier, element, &self.teams)))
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
                if release.holds(earlier, element, &self.teams) {
                    return true;
                }
            }
        }
        false
    }
}
