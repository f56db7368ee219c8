//! Links the LLVM that ships with the Rust toolchain, which is the one that wrote the bitcode.

use std::collections::BTreeSet;
use std::error::Error;
use std::ffi::{CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TOOLCHAINS: &str = "warpsafe is known to work with Rust 1.96 and 1.100 for x86_64-unknown-linux-gnu, \
    as rustup or conda-forge installs it.";

fn main() {
    println!("cargo::rerun-if-changed=src/llvm");
    println!("cargo::rustc-env=WARPSAFE_TOOLCHAINS={TOOLCHAINS}");
    if let Err(error) = link() {
        println!("cargo::error={error}. {TOOLCHAINS}");
    }
}

fn link() -> Result<(), Box<dyn Error>> {
    let sysroot = Command::new(env::var("RUSTC")?).arg("--print=sysroot").output()?.stdout;
    let library = fs::read_dir(Path::new(String::from_utf8(sysroot)?.trim_end()).join("lib"))?
        .flatten()
        .find(|file| file.file_name().to_string_lossy().starts_with("libLLVM.so."))
        .ok_or("this Rust toolchain has no shared LLVM library")?;
    let functions = functions_in(&library.path())?;

    // A library cannot give its users an rpath, and only rustup's proxy puts LLVM on the loader's
    // path. So we link a stub whose soname is the real library's full path, which is then loaded.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let stubs = functions.iter().map(|name| format!("#[unsafe(no_mangle)] extern \"C\" fn {name}() {{}}\n"));
    fs::write(out.join("llvm_stub.rs"), String::from_iter(stubs))?;
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc
        .arg(out.join("llvm_stub.rs"))
        .args(["--crate-type=cdylib", "--cap-lints=allow", "--out-dir"])
        .arg(&out);
    rustc.arg("-Clink-arg=-Xlinker").arg(format!("-Clink-arg=-soname={}", library.path().display()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    if !rustc.status()?.success() {
        return Err("rustc could not link a shared library".into());
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib=llvm_stub");
    Ok(())
}

/// The functions that our source names. Any version of LLVM will do, if it has those that we call.
fn functions_in(library: &Path) -> Result<BTreeSet<String>, Box<dyn Error>> {
    const RTLD_LAZY: c_int = 1;
    unsafe extern "C" {
        fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
        fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    // SAFETY: the path ends in NUL, and names the library that rustc itself loads.
    let handle = unsafe { dlopen(CString::new(library.as_os_str().as_bytes())?.as_ptr(), RTLD_LAZY) };
    if handle.is_null() {
        return Err(format!("{} cannot be loaded", library.display()).into());
    }
    let mut functions = BTreeSet::new();
    for file in fs::read_dir("src/llvm")? {
        let (source, ends_word) = (fs::read_to_string(file?.path())?, |c: char| !c.is_ascii_alphanumeric());
        for word in source.split_inclusive(ends_word).filter(|word| word.starts_with("LLVM")) {
            let name = word.trim_end_matches(ends_word);
            // SAFETY: the library is open, and the name ends in NUL.
            if !unsafe { dlsym(handle, CString::new(name)?.as_ptr()) }.is_null() {
                functions.insert(name.into());
            } else if word.ends_with('(') {
                return Err(format!("this Rust toolchain's LLVM has no function `{name}`").into());
            }
        }
    }
    Ok(functions)
}
