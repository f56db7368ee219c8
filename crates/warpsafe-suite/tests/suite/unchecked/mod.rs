//! The `unsafe` layer, for porting CUDA line by line.
#![allow(unsafe_code)]

mod inline_ptx;
mod raw;
