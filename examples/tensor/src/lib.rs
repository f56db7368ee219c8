//! Kernels on tensor cores. The book's chapter on them goes through both.
#![forbid(unsafe_code)]

pub mod attention;
pub mod gemm;
