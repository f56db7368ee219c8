//! Each file in `types/` makes one mistake, and its `.stderr` is what the user sees.
//!
//! After a change to a message, run with `TRYBUILD=overwrite` and read the new snapshots.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

#[test]
fn mistakes_do_not_compile() {
    // These replace trybuild's flags, whose `--verbose` prints types as no user sees them.
    let flags = format!(
        "--cfg=trybuild\x1f-Adead_code\x1f--diagnostic-width=140\x1f--sysroot={}",
        sysroot_without_source().display()
    );
    // SAFETY: this is the only test in its process.
    unsafe { env::set_var("CARGO_ENCODED_RUSTFLAGS", flags) };
    trybuild::TestCases::new().compile_fail("types/*.rs");
}

/// Where the `rust-src` component is installed, rustc quotes it in messages.
fn sysroot_without_source() -> PathBuf {
    let rustc = env::var("RUSTC").unwrap_or("rustc".into());
    let printed = Command::new(rustc).arg("--print=target-libdir").output().unwrap().stdout;
    let target = Path::new(str::from_utf8(&printed).unwrap()).parent().unwrap();
    let sysroot = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sysroot");
    _ = fs::remove_dir_all(&sysroot);
    fs::create_dir_all(sysroot.join("lib/rustlib")).unwrap();
    std::os::unix::fs::symlink(target, sysroot.join("lib/rustlib").join(target.file_name().unwrap()))
        .unwrap();
    sysroot
}
