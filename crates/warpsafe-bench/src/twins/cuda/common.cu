// The gallery's kernels as a CUDA programmer would write them: the same algorithms, without checks.

#include <cfloat>
#include <cstdint>

#define KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)
#define IN(type) const type* __restrict__
#define OUT(type) type* __restrict__

using u32 = uint32_t;
using u64 = unsigned long long;

constexpr u32 ALL_LANES = 0xffffffff;

template <u32 THREADS>
__device__ size_t grid_thread() {
    return size_t{blockIdx.x} * THREADS + threadIdx.x;
}

struct Add {
    template <class T>
    __device__ T operator()(T a, T b) const { return a + b; }
};

struct Max {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class T, class Op>
__device__ T warp_reduce(T value, Op op) {
#pragma unroll
    for (int mask = 16; mask > 0; mask /= 2) value = op(value, __shfl_xor_sync(ALL_LANES, value, mask));
    return value;
}

// For 256 threads. Each kind of operation has its own shared memory.
template <class Op>
__device__ float block_reduce(float value, Op op) {
    __shared__ float partial[8];
    value = warp_reduce(value, op);
    if (threadIdx.x % 32 == 31) partial[threadIdx.x / 32] = value;
    __syncthreads();
    value = partial[0];
#pragma unroll
    for (int warp = 1; warp < 8; warp++) value = op(value, partial[warp]);
    return value;
}

// For 256 threads: the sum over earlier threads, and over all of them.
__device__ uint2 block_scan(u32 value) {
    __shared__ u32 totals[8];
    const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    u32 sum = value;
#pragma unroll
    for (u32 distance = 1; distance < 32; distance *= 2) {
        const u32 lower = __shfl_up_sync(ALL_LANES, sum, distance);
        if (lane >= distance) sum += lower;
    }
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
    uint2 result = {sum - value, 0};
#pragma unroll
    for (u32 other = 0; other < 8; other++) {
        if (other < warp) result.x += totals[other];
        result.y += totals[other];
    }
    return result;
}

__device__ float4 mul_add(float a, float4 x, float4 y) {
    return {fmaf(a, x.x, y.x), fmaf(a, x.y, y.y), fmaf(a, x.z, y.z), fmaf(a, x.w, y.w)};
}
