//! Has the names that the book uses, but builds with rustc's own back end.

use std::path::{Path, PathBuf};
use std::{env, process::Command};

const FLAGS: [&str; 5] = [
    "-Ctarget-cpu=sm_75",
    "-Zunstable-options",
    "-Cpanic=immediate-abort",
    "-Clinker-flavor=llbc",
    "-Clink-self-contained=+linker",
];

pub struct CudaBuilder(&'static str);

impl CudaBuilder {
    pub fn new(directory: &'static str) -> Self {
        Self(directory)
    }

    pub fn fma_contraction(self, _: bool) -> Self {
        self
    }

    pub fn build(self) -> Option<PathBuf> {
        let bin = PathBuf::from(env::var("NVPTX_RUST").expect("NVPTX_RUST names a toolchain")).join("bin");
        let target = Path::new(&env::var("CARGO_TARGET_DIR").ok()?).join("nvptx");
        let status = Command::new(bin.join("cargo"))
            .args(["build", "--release", "--target=nvptx64-nvidia-cuda", "-Zbuild-std=core", "--target-dir"])
            .arg(&target)
            .env("RUSTC", bin.join("rustc"))
            .env("RUSTC_BOOTSTRAP", "1")
            .env("CARGO_BUILD_BUILD_DIR", &target)
            .env("CARGO_ENCODED_RUSTFLAGS", FLAGS.join("\x1f"))
            .current_dir(self.0)
            .status();
        let ptx = format!("nvptx64-nvidia-cuda/release/{}_kernels.ptx", env::var("CARGO_PKG_NAME").ok()?);
        status.ok()?.success().then(|| target.join(ptx))
    }
}
