//! The functions that device code calls and the compiler defines.
//!
//! They exist only in the device build, which is never linked, so their names can be anything.

use crate::report::Control;
use crate::{Factor, Feature, Level, Operation};
use core::mem::MaybeUninit;
use core::panic::Location;

/// The name of a function that device code and the compiler share, besides the markers.
#[macro_export]
macro_rules! symbol {
    // Stands in for the function that has this C name or Rust path.
    (replaces $($name:expr)?) => {
        concat!("warpsafe.replaces.", $($name)?)
    };
    // Stands for inline PTX: `pure` or `volatile`, LLVM's constraints and LLVM's template, joined
    // by `;`. The outputs are leading pointer arguments.
    (ptx $($text:expr)?) => {
        concat!("warpsafe.ptx;", $($text)?)
    };
    // Does nothing. The kernel is compiled for these architectures, which commas separate.
    (architectures $($list:expr)?) => {
        concat!("warpsafe.architectures;", $($list)?)
    };
    // Records a failure and ends the thread.
    (report) => {
        "warpsafe.report"
    };
    (print) => {
        "warpsafe.replaces.std::io::stdio::_print"
    };
    (grid_barrier) => {
        "warpsafe.grid_barrier"
    };
}

macro_rules! markers {
    ($($(#[$doc:meta])* $Variant:ident: $safety:ident fn $name:ident $arguments:tt $(-> $result:ty)?;)*) => {
        #[allow(improper_ctypes, reason = "only the compiler sees these calls")]
        unsafe extern "C" {$(
            $(#[$doc])*
            #[link_name = concat!("warpsafe.", stringify!($name))]
            pub $safety fn $name $arguments $(-> $result)?;
        )*}

        /// One variant for each function of this module.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Marker {
            $($(#[$doc])* $Variant,)*
        }

        impl Marker {
            /// Every marker.
            pub const ALL: &[Self] = &[$(Self::$Variant),*];

            /// Its name in bitcode.
            pub const fn symbol(self) -> &'static str {
                match self {
                    $(Self::$Variant => concat!("warpsafe.", stringify!($name)),)*
                }
            }
        }
    };
}

markers! {
    /// Asks for a kernel to be compiled.
    Kernel: safe fn kernel(
        entry: *const (),
        name: *const u8,
        name_len: usize,
        block_threads: usize,
        parameter_bytes: usize,
        parameter_align: usize,
        fingerprint: u64,
        cluster_blocks: usize,
    );
    /// Does nothing. Registers are limited so that a processor can hold this many blocks.
    Occupancy: safe fn occupancy(blocks: u32);
    /// Does nothing. The whole kernel may use approximate arithmetic.
    FastMath: safe fn fast_math();
    /// Does nothing. The kernel gets no warning for its arrays in local memory.
    LocalMemory: safe fn allow_local_memory();
    /// Does nothing. The kernel's blocks are numbered in the order in which they start.
    InOrder: safe fn in_order();
    /// Does nothing. The kernel of this name is exported, with this description. Both are whole constants.
    Export: safe fn export(name: *const u8, description: *const u8);
    /// Gives this block the next number. The compiler has all its threads call this first.
    Ticket: unsafe fn ticket() -> u32;
    /// Whether the kernel is exported: a constant.
    IsExported: safe fn is_exported() -> bool;
    /// Whether the kernel calls `fast_math`: a constant.
    IsFastMath: safe fn is_fast_math() -> bool;
    /// The number in the name of the architecture: a constant.
    Architecture: safe fn architecture() -> u32;
    /// A bit for each [`Feature`] that the architecture has: a constant.
    Features: safe fn features() -> u32;
    /// Does nothing. The build fails if this can be reached on an architecture that lacks `feature`.
    Needs: safe fn needs(feature: Feature);
    /// One `wgmma`, whose first four operands are constants. Unless it is shared, `a` is four registers.
    GroupProduct: unsafe fn group_product(
        factor: Factor,
        cols: usize,
        transposes: u32,
        is_a_shared: bool,
        sums: *mut f32,
        a: *const u32,
        descriptor_a: u64,
        descriptor_b: u64,
        adds: u32,
    );
    /// Moves registers from the block's last warpgroup to the others, or back.
    MoveRegisters: unsafe fn move_registers(is_producer: bool, is_back: bool);
    /// Returns `closure`, which points to what a closure captured on the host.
    Captures: safe fn captures(closure: *const u8) -> *const u8;
    /// One of the `.approx` instructions.
    Approximate: safe fn approximate(function: crate::Approximation, x: f32) -> f32;
    /// A square root that LLVM may not run early. The compiler puts it in place of `std`'s.
    RootF32: safe fn root_f32(x: f32) -> f32;
    /// As `root_f32`.
    RootF64: safe fn root_f64(x: f64) -> f64;
    /// `fma` on pairs of `f16`.
    FusedF16: safe fn fused_f16(a: u32, b: u32, c: u32) -> u32;
    /// `fma` on pairs of `bf16`.
    FusedBf16: safe fn fused_bf16(a: u32, b: u32, c: u32) -> u32;
    /// Prints a C string.
    Print: unsafe fn print(text: *const u8);
    /// The thread's position in its block.
    Thread: safe fn thread() -> u32;
    /// The warp's position in its block.
    Warp: safe fn warp() -> u32;
    /// The warpgroup's position in its block.
    Group: safe fn group() -> u32;
    /// As `group`, in a form that ptxas knows to be the same in a warp. The compiler has all threads call this first.
    UniformGroup: unsafe fn uniform_group() -> u32;
    /// The cluster's position in the grid.
    Cluster: safe fn cluster() -> u32;
    /// The blocks in a cluster: a constant.
    ClusterBlocks: safe fn cluster_blocks() -> u32;
    /// The block's position in the grid.
    Block: safe fn block() -> u32;
    /// The blocks in the grid.
    Blocks: safe fn blocks() -> u32;
    /// The threads in a block: a constant.
    BlockThreads: safe fn block_threads() -> u32;
    /// Returns `address`, which is the start of a buffer, and so is aligned for any access.
    Buffer: safe fn buffer(address: u64, is_writable: bool) -> u64;
    /// Does nothing. The loop around it is unrolled `count` times.
    Unroll: safe fn unroll(count: u32);
    /// Returns `word`, which LLVM must have computed by now and cannot see into.
    Settle: safe fn settle(word: u32) -> u32;
    /// Starts to bring global memory into the L2 cache.
    Prefetch: safe fn prefetch(address: u64);
    /// A pointer whose accesses are `.shared`.
    SharedPointer: safe fn shared_pointer(address: u32) -> *mut u8;
    /// A pointer whose accesses are `.global`.
    GlobalPointer: safe fn global_pointer(address: u64) -> *mut u8;
    /// Returns `pointer`. An atomic on the result need only be atomic within the block.
    BlockScope: safe fn block_scope(pointer: *mut u8) -> *mut u8;
    /// Shared memory for each `team`, after a barrier if the memory may be in use.
    /// Callers pass 0 for `site`, here and below; the compiler numbers the calls.
    Allocate: safe fn allocate(site: u32, team: Level, bytes: usize, align: usize) -> u32;
    /// The address of shared memory that the host placed `offset` bytes after the static part.
    Dynamic: safe fn dynamic(site: u32, offset: u32, align: usize) -> u32;
    /// A block barrier, unless the box at `address` can be opened without one.
    Open: safe fn open(site: u32, operation: Operation, shared: bool, address: u64);
    /// Does nothing. The compiler proves that all of `team` arrives with the same operands.
    Agree: safe fn agree(team: Level, operation: Operation, a: u64, b: u64, c: u64, d: u64, e: u64, f: u64);
    /// A barrier that is neither checked nor removed.
    Barrier: unsafe fn barrier(team: Level);
    /// `shfl.sync` over a whole warp.
    Shuffle: unsafe fn shuffle(mode: crate::Shuffle, word: MaybeUninit<u32>, lane: u32) -> MaybeUninit<u32>;
    /// `vote.sync.ballot` over a whole warp.
    Ballot: unsafe fn ballot(vote: bool) -> u32;
    /// Does nothing. Memory at `address` may be touched here in ways that no box accounts for.
    Raw: safe fn raw(address: u64);
    /// An atomic float addition.
    AddF32: unsafe fn add_f32(pointer: *mut f32, value: f32) -> f32;
    /// An atomic float addition.
    AddF64: unsafe fn add_f64(pointer: *mut f64, value: f64) -> f64;
    /// Ends the launch with an error. All of `team` fails together. The first `count` of the
    /// numbers replace each `{}` in the message.
    Fail: safe fn fail(
        team: Level,
        message: *const u8,
        message_len: usize,
        location: *const Location<'static>,
        count: u32,
        a: u64,
        b: u64,
        c: u64,
        d: u64,
    ) -> !;
    /// What the host set up when it loaded the kernel.
    Control: safe fn control() -> *const Control;
    /// Ends the whole launch if `trap`, and otherwise only this thread.
    End: safe fn end(trap: bool) -> !;
}

impl Marker {
    /// The marker with this name in bitcode.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        symbol.starts_with("warpsafe.").then(|| Self::ALL.iter().copied().find(|m| m.symbol() == symbol))?
    }
}
