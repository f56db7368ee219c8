//! Links the LLVM that ships with the Rust toolchain, which is the one that wrote the bitcode.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const NO_LLVM: &str = "this Rust toolchain has no shared LLVM library. warpsafe works with the toolchains \
    that rustup installs for x86_64-unknown-linux-gnu";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let sysroot = Command::new(env::var("RUSTC")?).arg("--print=sysroot").output()?.stdout;
    let libraries = fs::read_dir(Path::new(String::from_utf8(sysroot)?.trim_end()).join("lib"))?;
    let Some(library) =
        libraries.flatten().find(|file| file.file_name().to_string_lossy().starts_with("libLLVM.so."))
    else {
        println!("cargo::error={NO_LLVM}");
        return Ok(());
    };

    // Cargo puts a search path on the loader's path only if it lies in the target directory.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let link = out.join(library.file_name());
    _ = fs::remove_file(&link);
    std::os::unix::fs::symlink(library.path(), link)?;
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib:+verbatim={}", library.file_name().display());
    Ok(())
}
