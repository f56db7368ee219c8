//! Compiles the kernels that the benchmarks launch.

fn main() {
    // They take a minute, and only a release build is worth timing.
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        warpsafe_build::build();
    }
}
