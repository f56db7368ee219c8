//! Compiles the kernels to PTX.

fn main() {
    // They take a minute, and Clippy does not read them.
    if !cfg!(clippy) {
        warpsafe_build::build();
    }
}
