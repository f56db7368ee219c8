//! Compiles the kernels to PTX.

fn main() {
    warpsafe_build::build();
}
