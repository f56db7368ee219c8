//! Asynchronous copies, tensor cores and clusters, as inline PTX.
#![allow(clippy::missing_safety_doc, reason = "each needs what its instruction does in the PTX ISA")]

use super::{GlobalAddress, Lease, SharedAddress, marker};
use crate::arch::{Address, Level};
use crate::tensor::factor::{Factor, Layout};
use crate::tensor::map::{Map, Mappable};
use crate::tensor::part::Stored;
use crate::tensor::products::Left;
use warpsafe_abi::{Factor as Kind, Feature};

pub use marker::{move_registers, needs};

macro_rules! instructions {
    ($($effects:ident fn $name:ident($($operand:ty),*) = $constraints:literal $($text:literal)+;)*) => {
        mod ptx {
            unsafe extern "C" {$(
                #[link_name = warpsafe_abi::symbol!(ptx concat!(stringify!($effects), ";", $constraints, ";", $($text),+))]
                pub fn $name($(_: $operand),*);
            )*}
        }
    };
}

instructions! {
    volatile fn fence_proxy() = "" "fence.proxy.async.shared::cta;";
    volatile fn map_address(*mut u64, u32, u32) = "=l,r,r"
        "{ .reg .b32 near; .reg .b64 wide; mapa.shared::cluster.u32 near, $1, $2; cvt.u64.u32 wide, near; "
        "cvta.shared::cluster.u64 $0, wide; }";

    volatile fn init_signal(u32, u32) = "r,r" "mbarrier.init.shared::cta.b64 [$0], $1;";
    // A barrier that is not relaxed would also wait for global memory.
    volatile fn publish_signals() = ""
        "fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;";
    volatile fn end_signal(u32) = "r" "mbarrier.inval.shared::cta.b64 [$0];";
    volatile fn expect_bytes(u32, u32) = "r,r" "mbarrier.arrive.expect_tx.shared::cta.b64 _, [$0], $1;";
    volatile fn arrive(u32) = "r" "mbarrier.arrive.shared::cta.b64 _, [$0];";
    volatile fn arrive_at(u32, u32) = "r,r"
        "{ .reg .b32 far; mapa.shared::cluster.u32 far, $0, $1; mbarrier.arrive.shared::cluster.b64 _, [far]; }";
    volatile fn wait(u32, u32) = "r,r"
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [$0], $1; @!done bra again; }";

    volatile fn copy_chunk(u32, u64, u32) = "r,l,r" "cp.async.cg.shared.global [$0], [$1], 16, $2;";
    volatile fn commit_copies() = "" "cp.async.commit_group;";
    volatile fn wait_for_copies(u32) = "n" "cp.async.wait_group $0;";

    volatile fn load_box(u32, u64, u32, u32, u32) = "r,l,r,r,r"
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [$0], [$1, {$2, $3}], [$4];";
    volatile fn multicast_box(u32, u64, u32, u32, u32, u16) = "r,l,r,r,r,h"
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[$0], [$1, {$2, $3}], [$4], $5;";
    volatile fn store_box(u32, u64, u32, u32) = "r,l,r,r"
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [$1, {$2, $3}], [$0];";
    volatile fn commit_stores() = "" "cp.async.bulk.commit_group;";
    volatile fn wait_for_stores() = "" "cp.async.bulk.wait_group.read 0;";

    volatile fn load_matrices(*mut u32, *mut u32, *mut u32, *mut u32, u32) = "=r,=r,=r,=r,r"
        "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {$0, $1, $2, $3}, [$4];";
    volatile fn load_transposed(*mut u32, *mut u32, *mut u32, *mut u32, u32) = "=r,=r,=r,=r,r"
        "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {$0, $1, $2, $3}, [$4];";
    volatile fn store_matrices(u32, u32, u32, u32, u32) = "r,r,r,r,r"
        "stmatrix.sync.aligned.m8n8.x4.shared.b16 [$0], {$1, $2, $3, $4};";
    pure fn pack_f16(*mut u32, f32, f32) = "=r,f,f" "cvt.rn.f16x2.f32 $0, $2, $1;";
    pure fn pack_bf16(*mut u32, f32, f32) = "=r,f,f" "cvt.rn.bf16x2.f32 $0, $2, $1;";

    volatile fn hold_sum(*mut f32, f32) = "=f,0" "";
    volatile fn any_sum(*mut f32) = "=f" "";
    volatile fn use_word(u32) = "r" "";
    volatile fn start_products() = "" "wgmma.fence.sync.aligned;";
    volatile fn commit_products() = "" "wgmma.commit_group.sync.aligned;";
    volatile fn wait_for_products() = "" "wgmma.wait_group.sync.aligned 0;";
}

pub use ptx::{commit_copies, commit_stores, publish_signals, wait_for_stores};

/// Whether the instructions of this module are real, so that `ldmatrix` and the like can be used.
pub const IS_HARDWARE: bool = true;

#[inline]
pub fn has(feature: Feature) -> bool {
    marker::features() >> feature as u32 & 1 == 1
}

/// Orders this thread's accesses to shared memory with those of the copy engine and the tensor cores.
#[inline]
pub fn fence_proxy() {
    if has(Feature::TensorCopy) {
        // SAFETY: it is only a fence.
        unsafe { ptx::fence_proxy() }
    }
}

/// One allocation in all the blocks of a cluster, which have it at the same address.
#[derive(Clone, Copy)]
pub struct Peers(SharedAddress);

#[inline]
pub fn gather(_team: Level, own: SharedAddress, _: &Lease) -> (Peers, Lease) {
    (Peers(own), Lease)
}

impl Peers {
    #[inline]
    pub fn own(self) -> SharedAddress {
        self.0
    }

    #[inline]
    pub fn offset(self, bytes: usize) -> Self {
        Self(self.0.offset(bytes))
    }

    #[inline]
    pub fn remote(self, rank: usize) -> RemoteAddress {
        let mut address = 0;
        // SAFETY: it only computes.
        unsafe { ptx::map_address(&raw mut address, self.0.0, rank as u32) };
        RemoteAddress(address)
    }
}

/// A generic address, which is how a GPU reaches another block's memory.
#[derive(Clone, Copy)]
pub struct RemoteAddress(u64);

impl Address for RemoteAddress {
    const SHARED: bool = true;

    #[inline]
    fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    fn offset(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes as u64))
    }

    #[inline]
    fn pointer(self) -> *mut u8 {
        core::ptr::with_exposed_provenance_mut(self.0 as usize)
    }
}

/// Functions that are one instruction each.
macro_rules! wrappers {
    ($(fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) = $call:expr;)*) => {$(
        #[inline]
        pub unsafe fn $name $(<$($generics)*>)? ($($parameters)*) {
            // SAFETY: passed on to the caller.
            unsafe { $call }
        }
    )*};
}
wrappers! {
    fn init_signal(signal: SharedAddress, arrivals: usize) = ptx::init_signal(signal.0, arrivals as u32);
    fn end_signal(signal: SharedAddress) = ptx::end_signal(signal.0);
    fn expect_bytes(signal: SharedAddress, bytes: usize) = ptx::expect_bytes(signal.0, bytes as u32);
    fn arrive(signal: SharedAddress) = ptx::arrive(signal.0);
    fn arrive_at(signal: Peers, rank: usize) = ptx::arrive_at(signal.0.0, rank as u32);
    // A new barrier counts the phase before its first as over.
    fn wait(signal: SharedAddress, phases: u32, _each: usize) = ptx::wait(signal.0, !phases & 1);
    fn copy_chunk(to: SharedAddress, from: GlobalAddress, bytes: usize) = ptx::copy_chunk(to.0, from.0, bytes as u32);
    fn wait_for_copies(left: usize) = ptx::wait_for_copies(left as u32);
    fn store_box[S: Mappable](map: Map<S>, (row, col): (usize, usize), from: SharedAddress) =
        ptx::store_box(from.0, map.descriptor.addr() as u64, col as u32, row as u32);
    fn store_matrices(row: SharedAddress, [a, b, c, d]: [u32; 4]) = ptx::store_matrices(row.0, a, b, c, d);
}

#[inline]
pub unsafe fn load_box<S: Mappable>(
    map: Map<S>,
    (row, col): (usize, usize),
    to: Peers,
    signal: Peers,
    to_all: bool,
) {
    let (map, row, col, blocks) =
        (map.descriptor.addr() as u64, row as u32, col as u32, marker::cluster_blocks());
    // SAFETY: passed on to the caller.
    unsafe {
        match to_all && blocks > 1 {
            true => ptx::multicast_box(to.0.0, map, col, row, signal.0.0, (1 << blocks) - 1),
            false => ptx::load_box(to.0.0, map, col, row, signal.0.0),
        }
    }
}

#[inline]
pub unsafe fn load_matrices(row: SharedAddress, transposes: bool) -> [u32; 4] {
    let [mut a, mut b, mut c, mut d] = [0; 4];
    // SAFETY: passed on to the caller.
    unsafe {
        match transposes {
            true => ptx::load_transposed(&raw mut a, &raw mut b, &raw mut c, &raw mut d, row.0),
            false => ptx::load_matrices(&raw mut a, &raw mut b, &raw mut c, &raw mut d, row.0),
        }
    }
    [a, b, c, d]
}

/// Two numbers, rounded to 16 bits each, if one instruction can do that.
#[cfg_attr(not(feature = "half"), allow(dead_code))]
#[inline]
pub fn pack(kind: Kind, low: f32, high: f32) -> Option<u32> {
    let mut word = 0;
    match kind {
        _ if marker::architecture() < 80 => return None,
        // SAFETY: it only computes.
        Kind::F16 => unsafe { ptx::pack_f16(&raw mut word, low, high) },
        // SAFETY: it only computes.
        _ => unsafe { ptx::pack_bf16(&raw mut word, low, high) },
    }
    Some(word)
}

#[inline]
pub unsafe fn warp_product<T: Factor>(
    [w, x, y, z]: &mut [f32; 4],
    [a0, a1, a2, a3]: [u32; 4],
    [b0, b1]: [u32; 2],
) {
    macro_rules! mma {
        ($shape:literal, $kind:literal) => {{
            unsafe extern "C" {
                #[link_name = warpsafe_abi::symbol!(ptx concat!(
                    "volatile;=f,=f,=f,=f,r,r,r,r,r,r,0,1,2,3;mma.sync.aligned.", $shape, ".row.col.f32.", $kind, ".", $kind,
                    ".f32 {$0, $1, $2, $3}, {$4, $5, $6, $7}, {$8, $9}, {$0, $1, $2, $3};"
                ))]
                fn mma(
                    _: *mut f32, _: *mut f32, _: *mut f32, _: *mut f32,
                    _: u32, _: u32, _: u32, _: u32, _: u32, _: u32,
                    _: f32, _: f32, _: f32, _: f32,
                );
            }
            // SAFETY: passed on to the caller.
            unsafe { mma(w, x, y, z, a0, a1, a2, a3, b0, b1, *w, *x, *y, *z) }
        }};
    }
    match T::KIND {
        Kind::F16 => mma!("m16n8k16", "f16"),
        Kind::Bf16 => mma!("m16n8k16", "bf16"),
        Kind::Tf32 => mma!("m16n8k8", "tf32"),
    }
}

/// Whatever a register holds, for `wgmma` to overwrite.
#[inline]
pub fn any_sum() -> f32 {
    let mut sum = 0.0;
    // SAFETY: it does nothing.
    unsafe { ptx::any_sum(&raw mut sum) };
    sum
}

/// Keeps LLVM from moving a computation on these registers past the instructions around it.
#[inline]
fn hold(sums: &mut [f32], words: &[u32]) {
    let mut i = 0;
    while i < sums.len() {
        // SAFETY: it does nothing.
        unsafe { ptx::hold_sum(&raw mut sums[i], sums[i]) };
        i += 1;
    }
    let mut i = 0;
    while i < words.len() {
        // SAFETY: it does nothing.
        unsafe { ptx::use_word(words[i]) };
        i += 1;
    }
}

/// What `wgmma` takes for the 32 bytes of depth from element `depth` on. `along_rows` says which way the depth runs.
#[inline]
fn descriptor<T>(tile: Stored, along_rows: bool, depth: usize) -> u64 {
    const SWIZZLE_ROWS: usize = 8;
    let (row, col) = if along_rows { (0, depth) } else { (depth, 0) };
    let field = |bytes: usize| (bytes >> 4) as u32;
    let panels = if along_rows { 1 } else { field(tile.layout.panel_bytes()) };
    let mode = 8 - tile.layout.span.ilog2();
    // In a cluster, the address's upper bits name the block.
    let start = (tile.address.0 & 0x3ffff) >> 4;
    let low = start + field(tile.unswizzled(row, col * size_of::<T>())) + (panels << 16);
    u64::from(field(SWIZZLE_ROWS * tile.layout.span) | mode << 30) << 32 | u64::from(low)
}

#[inline]
pub unsafe fn start_group_product<T: Factor, const K: usize, const N: usize, A: Left<T, K>, B: Layout>(
    sums: &mut [f32],
    a: &A,
    b: Stored,
    adds: bool,
) {
    hold(sums, a.words());
    // SAFETY: passed on to the caller.
    unsafe {
        ptx::start_products();
        let mut step = 0;
        while step < K / T::DEPTH {
            marker::unroll(const { K / T::DEPTH } as u32);
            marker::group_product(
                const { T::KIND },
                const { N },
                const { !A::IS_ROW_MAJOR as u32 | (B::IS_ROW_MAJOR as u32) << 1 },
                const { A::IS_SHARED },
                sums.as_mut_ptr(),
                a.words().as_ptr().wrapping_add(4 * step),
                a.stored().map_or(0, |a| descriptor::<T>(a, A::IS_ROW_MAJOR, step * T::DEPTH)),
                descriptor::<T>(b, !B::IS_ROW_MAJOR, step * T::DEPTH),
                (adds || step > 0).into(),
            );
            step += 1;
        }
        ptx::commit_products();
    }
}

#[inline]
pub unsafe fn finish_group_product(sums: &mut [f32], words: &[u32]) {
    // SAFETY: passed on to the caller.
    unsafe { ptx::wait_for_products() };
    hold(sums, words);
}
