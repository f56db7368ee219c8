//! The gallery stays within the registers with which it was timed, and spills nothing.
//!
//! The limits are for ptxas 13.0 and an H100. Each is the measured count, rounded up to the 8 that are
//! allocated at a time.

use std::process::Command;
use warpsafe::compiled;
use warpsafe_examples::*;

macro_rules! limits {
    ($($module:ident: $($kernel:ident $registers:literal),*;)*) => {$($(
        #[test]
        #[ignore = "needs ptxas on the path, and a release build"]
        fn $kernel() {
            assert_within(stringify!($kernel), compiled($module::$kernel).unwrap().ptx, $registers);
        }
    )*)*};
}
limits! {
    butterflies: bitonic_sort 32, bitonic_step 32, fft 32;
    compute: black_scholes 32, convolve 32, mandelbrot 24, n_body 64, sha256 32;
    elementwise: saxpy 24, saxpy4 24;
    graphics: resize 32, trace 32;
    reductions: halve_until_small 32, sum 24, tree_sum 24;
    rows: softmax_narrow 32, softmax_wide 32, spmv 32;
    scan: scan 32;
    scatter: compact 32, histogram 24, radix_scatter 24;
    search: edit_distance 72, lower_bounds 24, nearest_centroid 32;
    tiles: jacobi 32, sgemm 128, transpose 32;
}

fn assert_within(name: &str, ptx: &str, limit: u32) {
    let file = format!("{}/{name}.ptx", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&file, ptx).unwrap();
    let options = ["--verbose", "--gpu-name=sm_90", "--output-file=/dev/null", &file];
    let remarks = String::from_utf8(Command::new("ptxas").args(options).output().unwrap().stderr).unwrap();
    let used = remarks.split_once("Used ").and_then(|(_, rest)| rest.split(' ').next()?.parse::<u32>().ok());
    assert!(used.is_some_and(|used| used <= limit), "more than {limit} registers:\n{remarks}");
    let is_clean =
        |line: &str| line.contains(" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads");
    assert!(remarks.lines().filter(|line| line.contains("spill")).all(is_clean), "{remarks}");
}
