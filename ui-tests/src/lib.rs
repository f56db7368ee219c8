//! Compiles the Rust in the README and the book, as doc tests.
#![cfg(doctest)]

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../book/src/algorithms.md")]
mod algorithms {}

#[doc = include_str!("../../book/src/build.md")]
mod build {}

#[doc = include_str!("../../book/src/checks.md")]
mod checks {}

#[doc = include_str!("../../book/src/checker.md")]
mod checker {}

#[doc = include_str!("../../book/src/compiler.md")]
mod compiler {}

#[doc = include_str!("../../book/src/data.md")]
mod data {}

#[doc = include_str!("../../book/src/errors/W0011.md")]
mod local_memory {}

#[doc = include_str!("../../book/src/first-kernel.md")]
mod first_kernel {}

#[doc = include_str!("../../book/src/gemm.md")]
mod gemm {}

#[doc = include_str!("../../book/src/graphs.md")]
mod graphs {}

#[doc = include_str!("../../book/src/streams.md")]
mod streams {}

#[doc = include_str!("../../book/src/language.md")]
mod language {}

#[doc = include_str!("../../book/src/running.md")]
mod running {}

#[doc = include_str!("../../book/src/rust.md")]
mod rust {}

#[doc = include_str!("../../book/src/shared.md")]
mod shared {}

#[doc = include_str!("../../book/src/speed.md")]
mod speed {}

#[doc = include_str!("../../book/src/tensor.md")]
mod tensor {}

#[doc = include_str!("../../book/src/together.md")]
mod together {}

#[doc = include_str!("../../book/src/unsafe.md")]
mod unsafe_code {}
