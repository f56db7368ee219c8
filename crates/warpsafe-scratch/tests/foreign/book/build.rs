fn main() {
    #[cfg(not(warpsafe_gpu))]
    warpsafe_build::Build::new().run_with_rust_cuda(|| {
        cuda_builder::CudaBuilder::new("kernels").fma_contraction(false).build().unwrap()
    });
}
