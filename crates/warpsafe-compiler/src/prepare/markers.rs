//! Needs bare declarations of the markers. Guarantees that LLVM knows what each may touch, and the
//! kernel's settings.

use super::Request;
use crate::llvm::{Attribute, Module, Position, Value};
use warpsafe_abi::marker::Marker::{self, *};
use warpsafe_abi::{Feature, GROUP_THREADS, WARP_THREADS};

pub fn describe(module: &Module) {
    for &marker in Marker::ALL {
        let Some(function) = module.function(marker.symbol()) else { continue };
        let (memory, flags): (_, &[&str]) = match marker {
            Buffer | SharedPointer | GlobalPointer | BlockScope | Blocks | BlockThreads | ClusterBlocks
            | Features | Control | IsFastMath | IsExported | Architecture | Captures | Approximate
            | FusedF16 | FusedBf16 => (Some(Attribute::NO_MEMORY), &["willreturn", "speculatable"]),
            RootF32 | RootF64 => (Some(Attribute::NO_MEMORY), &["willreturn"]),
            // As if they had effects, so that each call keeps its own line for error messages.
            Thread | Warp | Group | Block | Cluster | Needs | Kernel | Occupancy | FastMath | LocalMemory
            | InOrder | Export | Unroll | Settle | Prefetch => {
                (Some(Attribute::HIDDEN_MEMORY), &["willreturn"])
            }
            Agree | Shuffle | Ballot => (Some(Attribute::HIDDEN_MEMORY), &["willreturn", "convergent"]),
            Allocate | Dynamic | Open | Barrier | Ticket | UniformGroup | GroupProduct | MoveRegisters => {
                (None, &["convergent"])
            }
            Raw | Print | AddF32 | AddF64 => (None, &["willreturn"]),
            // The host may read the outputs afterwards, so no value in them may be left half written.
            Fail => (None, &["noreturn", "cold", "nomerge"]),
            End => (None, &["noreturn"]),
        };
        function.add_flags(flags);
        function.add_flags(&["nounwind"]);
        memory.into_iter().for_each(|memory| function.add_attribute(Position::Function, memory));
    }
}

pub fn specialise(module: &Module, request: &Request) {
    let features = (0..).map_while(Feature::from_code).filter(|&feature| request.architecture.has(feature));
    let constants = [
        (Features, features.map(|feature| 1 << feature as u32).sum()),
        (BlockThreads, request.block_threads),
        (IsFastMath, request.fast_math.into()),
        (IsExported, request.export.is_some().into()),
        (Architecture, request.architecture.number()),
        (ClusterBlocks, request.cluster_blocks),
    ];
    for (marker, value) in constants {
        for call in module.calls_to(marker.symbol()) {
            call.replace_uses(call.ty().constant(value));
            call.erase();
        }
    }
    [FastMath, LocalMemory, InOrder, Export]
        .iter()
        .flat_map(|marker| module.calls_to(marker.symbol()))
        .for_each(Value::erase);
    let requests = module.calls_to(Occupancy.symbol());
    if !requests.is_empty() {
        let entry = module.function(&request.entry).expect("it is external");
        entry.add_attribute(
            Position::Function,
            Attribute::Text(super::MIN_BLOCKS, &request.min_blocks.to_string()),
        );
    }
    requests.into_iter().for_each(Value::erase);
    let warps = request.block_threads / WARP_THREADS as u64;
    for (marker, start, end) in [
        (Thread, 0, request.block_threads),
        (Warp, 0, warps),
        (Group, 0, request.block_threads.div_ceil(GROUP_THREADS as u64)),
        (Cluster, 0, 1 << 31),
        (Block, 0, 1 << 31),
        (Blocks, 1, 1 << 31),
    ] {
        if let Some(function) = module.function(marker.symbol()) {
            function.add_attribute(Position::Result, Attribute::Range(start, end));
        }
    }
}
