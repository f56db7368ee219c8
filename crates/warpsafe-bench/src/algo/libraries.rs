//! CUB and cuBLAS, behind C functions of one signature.

use crate::{Result, peer};
use libloading::Library;
use rayon::prelude::*;
use std::ffi::c_void;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

const COMMON: &str = include_str!("cuda/common.cu");
const SOURCES: [&str; 4] = [
    include_str!("cuda/lines.cu"),
    include_str!("cuda/sorts.cu"),
    include_str!("cuda/segments.cu"),
    concat!(include_str!("cuda/matrices.cu"), include_str!("cuda/tensor.cu")),
];

/// With a null `scratch` it only sets `bytes`, as CUB does. It returns 0 or an error's code.
pub type Entry =
    unsafe extern "C" fn(arguments: *const u64, scratch: u64, bytes: &mut usize, stream: *mut c_void) -> i32;

pub struct Libraries(Vec<Library>);

impl Libraries {
    /// They take minutes to compile, so they are kept in `cache`.
    pub fn load(cache: &Path, architecture: &str) -> Result<Self> {
        fs::create_dir_all(cache)?;
        let build = |source: &str| {
            let source = [COMMON, source].concat();
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((&source, architecture));
            let (cu, so) = (format!("{hash:016x}.cu"), format!("{hash:016x}.so"));
            if !cache.join(&so).exists() {
                fs::write(cache.join(&cu), source).map_err(|error| error.to_string())?;
                peer::nvcc(
                    cache,
                    &[
                        "-O3",
                        architecture,
                        "-shared",
                        "-Xcompiler=-fPIC",
                        "-lcublas",
                        "-lcublasLt",
                        "-o",
                        &so,
                        &cu,
                    ],
                )?;
            }
            // SAFETY: loading only registers its kernels.
            unsafe { Library::new(cache.join(&so)) }.map_err(|error| format!("{error:?}"))
        };
        Ok(Self(SOURCES.into_par_iter().map(build).collect::<std::result::Result<_, _>>()?))
    }

    pub fn entry(&self, name: &str) -> Result<Entry> {
        // SAFETY: all their functions have this type.
        let found = self.0.iter().find_map(|library| unsafe { library.get::<Entry>(name) }.ok());
        Ok(*found.ok_or(format!("no peer is named {name}"))?)
    }
}
