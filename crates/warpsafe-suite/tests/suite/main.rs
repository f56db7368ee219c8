//! One suite, which runs on the CPU always and on the GPU when there is one.
//!
//! With `WARPSAFE_DEVICE=gpu` a missing GPU fails it. The executable reads no files, so it can be
//! copied to a machine that has a GPU and no Rust.
#![deny(unsafe_code)]

mod atomics;
mod casts;
mod compute;
mod constants;
mod cost;
mod data;
mod devices;
mod divisions;
mod everyday;
mod failures;
mod founding;
mod functions;
mod gallery;
mod graphics;
mod halves;
mod harness;
mod host;
mod in_order;
mod launches;
mod listing;
mod math;
mod mistakes;
mod ordering;
mod ordinary;
mod planes;
mod positions;
mod printing;
mod ptx;
mod runs;
mod search;
mod shared;
mod soundness;
mod teams;
mod tensor;
mod unchecked;
mod warps;
