//! Asynchronous copies, tensor cores and clusters. Each copy and product is done at once, by the thread that starts it.
//!
//! An `mbarrier` is an atomic count of all the arrivals and bytes so far, so the checker sees what it orders.
#![allow(clippy::missing_safety_doc, reason = "each needs what its instruction does in the PTX ISA")]

use super::executor::{Lease, executor};
use super::{GlobalAddress, SharedAddress, block, cluster_blocks, site, thread};
use crate::arch::{Address, Collective, Level, Operation, Touch};
use crate::tensor::factor::{Factor, Layout};
use crate::tensor::map::{Map, Mappable};
use crate::tensor::part::Stored;
use crate::tensor::products::Left;
use crate::tensor::registers::place_of_sum;
use crate::tensor::swizzled::CHUNK_BYTES;
use crate::{Atomic, Warpgroup};
use core::array::from_fn;
use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::{Acquire, Release};
use std::rc::Rc;
use std::vec::Vec;
use warpsafe_abi::{Factor as Kind, Feature, GROUP_THREADS, MAX_CLUSTER_BLOCKS, WARP_THREADS};

pub const IS_HARDWARE: bool = false;

#[inline]
pub fn has(_: Feature) -> bool {
    true
}

#[cfg_attr(not(feature = "half"), allow(dead_code))]
#[inline]
pub fn pack(_: Kind, _: f32, _: f32) -> Option<u32> {
    None
}

#[inline]
pub fn any_sum() -> f32 {
    f32::NAN
}

macro_rules! nothing {
    ($($($safety:ident)? : $name:ident($($Operand:ty),*);)*) => {$(
        #[inline]
        pub $($safety)? fn $name($(_: $Operand),*) {}
    )*};
}
nothing! {
    : needs(Feature);
    : fence_proxy();
    unsafe: move_registers(bool, bool);
    unsafe: end_signal(SharedAddress);
    unsafe: expect_bytes(SharedAddress, usize);
    unsafe: commit_copies();
    unsafe: wait_for_copies(usize);
    unsafe: commit_stores();
    unsafe: wait_for_stores();
    unsafe: finish_group_product(&mut [f32], &[u32]);
}

const ONLY_HARDWARE: &str = "without `IS_HARDWARE`, plain accesses do this";

pub unsafe fn copy_chunk(_: SharedAddress, _: GlobalAddress, _: usize) {
    unreachable!("{ONLY_HARDWARE}")
}

pub unsafe fn load_matrices(_: SharedAddress, _: bool) -> [u32; 4] {
    unreachable!("{ONLY_HARDWARE}")
}

pub unsafe fn store_matrices(_: SharedAddress, _: [u32; 4]) {
    unreachable!("{ONLY_HARDWARE}")
}

pub type RemoteAddress = SharedAddress;

/// One allocation of each block of a cluster, by rank.
#[derive(Clone, Copy)]
pub struct Peers([SharedAddress; MAX_CLUSTER_BLOCKS]);

/// The second result keeps all of the memory alive.
#[track_caller]
pub fn gather(team: Level, own: SharedAddress, lease: &Lease) -> (Peers, Lease) {
    let mut peers = Peers([own; _]);
    if team != Level::Cluster {
        return (peers, lease.clone());
    }
    let all = executor().gather(&Collective::of::<()>(team, Operation::Share), Rc::new((own, lease.clone())));
    for (peer, offer) in peers.0.iter_mut().zip(&all) {
        *peer = offer.downcast_ref::<(SharedAddress, Lease)>().expect("all blocks are here").0;
    }
    (peers, Rc::new(all))
}

impl Peers {
    pub fn own(self) -> SharedAddress {
        self.0[block() % cluster_blocks()]
    }

    pub fn offset(self, bytes: usize) -> Self {
        Self(self.0.map(|address| address.offset(bytes)))
    }

    pub fn remote(self, rank: usize) -> RemoteAddress {
        self.0[rank]
    }

    pub fn of_atomics(self) -> Self {
        Self(self.0.map(SharedAddress::of_atomics))
    }
}

#[track_caller]
pub unsafe fn init_signal(signal: SharedAddress, _arrivals: usize) {
    let count = signal.pointer().cast::<u64>();
    signal.in_bulk().note(count, Touch::Write, false, site());
    // SAFETY: passed on to the caller.
    unsafe { count.write(0) }
}

#[track_caller]
pub unsafe fn publish_signals() {
    // SAFETY: passed on to the caller.
    unsafe { super::barrier(Level::Cluster) }
}

#[track_caller]
unsafe fn count(signal: SharedAddress, units: usize) {
    // SAFETY: passed on to the caller.
    unsafe { &*signal.pointer().cast::<Atomic<u64>>() }.ordered(Release, |count| count.add(units as u64));
}

#[track_caller]
pub unsafe fn arrive(signal: SharedAddress) {
    // SAFETY: passed on to the caller.
    unsafe { count(signal, 1) }
}

#[track_caller]
pub unsafe fn arrive_at(signal: Peers, rank: usize) {
    // SAFETY: passed on to the caller.
    unsafe { count(signal.remote(rank), 1) }
}

/// Until so many `phases` are over, of which `each` has so many arrivals or bytes.
#[track_caller]
pub unsafe fn wait(signal: SharedAddress, phases: u32, each: usize) {
    // SAFETY: passed on to the caller.
    let count = unsafe { &*signal.pointer().cast::<Atomic<u64>>() };
    while count.get() < u64::from(phases) * each as u64 {
        executor().give_way();
    }
    crate::fence(Acquire);
}

/// Tells the checker that an engine has touched so many bytes.
#[track_caller]
fn note_bytes<const SHARED: bool>(address: super::HostAddress<SHARED>, bytes: usize, touch: Touch) {
    let (start, address) = (address.pointer(), address.in_bulk());
    for at in (0..bytes / CHUNK_BYTES).map(|chunk| chunk * CHUNK_BYTES) {
        address.note(start.wrapping_add(at).cast::<[u8; CHUNK_BYTES]>(), touch, false, site());
    }
    for at in bytes - bytes % CHUNK_BYTES..bytes {
        address.note(start.wrapping_add(at), touch, false, site());
    }
}

/// For each 16 bytes of a box: their offset in it, their place in the matrix, and how many of them the matrix has.
fn chunks<S: Mappable>(
    map: Map<S>,
    (top, left): (usize, usize),
) -> impl Iterator<Item = (usize, GlobalAddress, usize)> {
    let (size, extent) = (size_of::<S::Elem>(), map.view.extent);
    let places = (0..S::BOX_ROWS)
        .flat_map(move |row| (0..S::BOX_COLS).step_by(CHUNK_BYTES / size).map(move |col| (row, col)));
    places.map(move |(row, col)| {
        let inside = if top + row < extent.rows() { extent.cols().saturating_sub(left + col) } else { 0 };
        let global = map.view.address.offset(extent.offset(top + row, left + col).wrapping_mul(size));
        (S::offset(row, col) * size, global, CHUNK_BYTES.min(inside * size))
    })
}

#[track_caller]
pub unsafe fn load_box<S: Mappable>(
    map: Map<S>,
    corner: (usize, usize),
    to: Peers,
    signal: Peers,
    to_all: bool,
) {
    let own = block() % cluster_blocks();
    for rank in if to_all { 0..cluster_blocks() } else { own..own + 1 } {
        note_bytes(to.remote(rank), S::BOX_BYTES, Touch::Write);
        // SAFETY: passed on to the caller. Only bytes of the matrix are read.
        unsafe {
            to.remote(rank).pointer().write_bytes(0, S::BOX_BYTES);
            for (offset, from, bytes) in chunks(map, corner) {
                to.remote(rank).offset(offset).pointer().copy_from(from.pointer(), bytes);
            }
            count(signal.remote(rank), S::BOX_BYTES);
        }
    }
}

#[track_caller]
pub unsafe fn store_box<S: Mappable>(map: Map<S>, corner: (usize, usize), from: SharedAddress) {
    note_bytes(from, S::BOX_BYTES, Touch::Read);
    for (offset, to, bytes) in chunks(map, corner) {
        note_bytes(to, bytes, Touch::Write);
        // SAFETY: passed on to the caller. Only bytes of the matrix are written.
        unsafe { to.pointer().copy_from(from.offset(offset).pointer(), bytes) };
    }
}

/// The `word` of each lane.
#[track_caller]
fn all_lanes(word: u32) -> [u32; WARP_THREADS] {
    let words =
        executor().exchange(&Collective::of::<()>(Level::Warp, Operation::Multiply), MaybeUninit::new(word));
    // SAFETY: the exchange returned, so every lane made this same call.
    words.map(|word| unsafe { word.assume_init() })
}

/// Appends the elements that the four lanes of `row` hold in one register.
fn extend<T: Factor>(line: &mut Vec<f32>, lanes: &[u32; WARP_THREADS], row: usize) {
    for word in &lanes[4 * row..][..4] {
        line.extend((0..4 / size_of::<T>()).map(|half| T::unpack(*word, half)));
    }
}

fn dot(start: f32, a: &[f32], b: &[f32]) -> f32 {
    let (mut sum, mut i) = (f64::from(start), 0);
    while i < a.len() {
        sum += a[i] as f64 * b[i] as f64;
        i += 1;
    }
    sum as f32
}

/// The two rows of a left operand that this lane's sums need.
#[track_caller]
fn rows_of<T: Factor>(words: &[u32]) -> [Vec<f32>; 2] {
    let mut rows = [Vec::new(), Vec::new()];
    for (i, &word) in words.iter().enumerate() {
        extend::<T>(&mut rows[i % 2], &all_lanes(word), thread() % WARP_THREADS / 4);
    }
    rows
}

#[track_caller]
pub unsafe fn warp_product<T: Factor>(sums: &mut [f32; 4], a: [u32; 4], b: [u32; 2]) {
    let (rows, mut cols) = (rows_of::<T>(&a), [Vec::new(), Vec::new()]);
    for word in b {
        let lanes = all_lanes(word);
        cols.iter_mut().zip(thread() % 4 * 2..).for_each(|(line, col)| extend::<T>(line, &lanes, col));
    }
    *sums = from_fn(|i| dot(sums[i], &rows[i / 2], &cols[i % 2]));
}

/// `K` elements of a row of the tile, or of a column.
unsafe fn line<T: Factor, const K: usize>(tile: Stored, along_rows: bool, index: usize) -> Vec<f32> {
    let place = |k: usize| if along_rows { (index, k) } else { (k, index) };
    // SAFETY: passed on to the caller.
    (0..K).map(|k| T::widen(unsafe { tile.element::<T>(place(k)).pointer().cast::<T>().read() })).collect()
}

/// The warpgroup's threads stand for the tensor cores in turn.
#[track_caller]
fn note_read<T>(tile: Stored, along_rows: bool, lines: usize, depth: usize) {
    let (rows, cols) = if along_rows { (lines, depth) } else { (depth, lines) };
    let across = cols * size_of::<T>() / CHUNK_BYTES;
    for chunk in (thread() % GROUP_THREADS..rows * across).step_by(GROUP_THREADS) {
        let first = (chunk / across, chunk % across * CHUNK_BYTES / size_of::<T>());
        note_bytes(tile.element::<T>(first), CHUNK_BYTES, Touch::Read);
    }
}

#[track_caller]
pub unsafe fn start_group_product<T: Factor, const K: usize, const N: usize, A: Left<T, K>, B: Layout>(
    sums: &mut [f32],
    a: &A,
    b: Stored,
    adds: bool,
) {
    let place = place_of_sum::<N, Warpgroup>;
    let rows = match a.stored() {
        Some(a) => {
            note_read::<T>(a, A::IS_ROW_MAJOR, GROUP_THREADS / 2, K);
            // SAFETY: passed on to the caller.
            [0, 2].map(|i| unsafe { line::<T, K>(a, A::IS_ROW_MAJOR, place(i).0) })
        }
        None => rows_of::<T>(a.words()),
    };
    note_read::<T>(b, !B::IS_ROW_MAJOR, N, K);
    for upper in (0..sums.len()).filter(|i| i & 2 == 0) {
        // SAFETY: passed on to the caller.
        let col = unsafe { line::<T, K>(b, !B::IS_ROW_MAJOR, place(upper).1) };
        for (row, i) in rows.iter().zip([upper, upper + 2]) {
            sums[i] = dot(if adds { sums[i] } else { 0.0 }, row, &col);
        }
    }
}
