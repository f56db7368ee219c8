// Launches the kernel of src/lib.rs through the driver API. The argument is the directory that the build wrote.
#include "particles.h"

#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <string>
#include <vector>

static void check(CUresult status) {
    const char *name = "an unknown error";
    if (status == CUDA_SUCCESS) return;
    cuGetErrorName(status, &name);
    std::fprintf(stderr, "error: %s\n", name);
    std::exit(1);
}

int main(int count, char **arguments) {
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction advance;
    const std::string directory = count > 1 ? arguments[1] : ".";
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
    check(cuModuleLoad(&module, (directory + "/" particles_advance_NAME ".ptx").c_str()));
    check(cuModuleGetFunction(&advance, module, particles_advance_NAME));

    std::vector<particles_Particle> host(1000);
    for (size_t i = 0; i < host.size(); i++) host[i] = {{{float(i), 0, 0, 1}}, {{2, 4, 6, 0}}, 0};
    const size_t len = host.size(), bytes = len * sizeof host[0];
    CUdeviceptr before, after;
    check(cuMemAlloc(&before, bytes));
    check(cuMemAlloc(&after, bytes));
    check(cuMemcpyHtoD(before, host.data(), bytes));

    // ANCHOR: launch
    particles_advance_params params;
    params.dt = 0.5f;
    params.before = {reinterpret_cast<particles_Particle *>(before), len};
    params.after = {reinterpret_cast<particles_Particle *>(after), len};
    void *pointers[] = {&params};
    const unsigned threads = particles_advance_BLOCK_THREADS, blocks = (len + threads - 1) / threads;
    check(cuLaunchKernel(advance, blocks, 1, 1, threads, 1, 1, particles_advance_SHARED_BYTES, 0, pointers, 0));
    // ANCHOR_END: launch
    check(cuMemcpyDtoH(host.data(), after, bytes));

    const float *last = host.back().position.elements;
    std::printf("%g %g %g after %u step\n", last[0], last[1], last[2], host.back().steps);
    return last[0] == 1000 && last[1] == 2 && last[2] == 3 ? 0 : 1;
}
