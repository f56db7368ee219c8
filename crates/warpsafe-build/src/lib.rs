//! Compiles a package's warpsafe kernels to PTX, checks them, and embeds them.
//!
//! A package that links an executable or a cdylib needs this as its whole `build.rs`:
//!
//! ```no_run
//! warpsafe_build::build();
//! ```
//!
//! A library needs none: its kernels are compiled with the program that uses it.
//!
//! A readable copy of each kernel goes to `target/warpsafe/`. The package's code can find that
//! directory with `env!("WARPSAFE_PTX_DIR")`.

#[cfg(not(warpsafe_gpu))]
mod outer;

use std::path::PathBuf;

/// Builds the kernels with the default settings.
pub fn build() {
    Build::new().run();
}

/// Settings for the build.
///
/// ```no_run
/// warpsafe_build::Build::new().architecture("sm_90").run();
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "call `run`"]
pub struct Build {
    #[cfg_attr(warpsafe_gpu, allow(dead_code))]
    architecture: Option<String>,
}

impl Build {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The oldest GPU that the PTX must run on; `sm_75` by default. With several, as in `"sm_80,sm_90a"`, the program
    /// has PTX for each, and loads the newest that its GPU can run. The environment variable `WARPSAFE_ARCH`
    /// overrides this.
    pub fn architecture(self, name: &str) -> Self {
        Self { architecture: Some(name.into()) }
    }

    /// As [`build`]. If a kernel has errors, it prints them all and ends the process.
    pub fn run(self) {
        self.start(None::<fn() -> PathBuf>);
    }

    /// As [`run`](Self::run), but the kernels that rust-cuda compiles get its code, once they have passed
    /// the checks. `build` must build the kernel crate, and return the path that `CudaBuilder::build` does.
    pub fn run_with_rust_cuda(self, build: impl FnOnce() -> PathBuf) {
        self.start(Some(build));
    }

    #[cfg_attr(warpsafe_gpu, allow(unused_variables))]
    fn start(self, foreign: Option<impl FnOnce() -> PathBuf>) {
        #[cfg(warpsafe_gpu)]
        println!("cargo::rustc-env=WARPSAFE_PTX_DIR=");
        #[cfg(not(warpsafe_gpu))]
        outer::main(self.architecture.as_deref(), foreign.map(|build| build()));
    }
}
