// The first element of butterfly `n`, whose stride is a power of two.
template <class T>
__device__ T butterfly(T n, T stride) {
    return 2 * n - (n & (stride - 1));
}

__device__ void order(u32& a, u32& b, bool rising) {
    const u32 x = a, y = b;
    if ((x > y) == rising) a = y, b = x;
}

KERNEL(256) bitonic_sort(OUT(u32) keys, size_t len) {
    __shared__ u32 tile[512];
    const size_t start = blockIdx.x * size_t{512};
    for (u32 i = threadIdx.x; i < 512; i += 256) tile[i] = start + i < len ? keys[start + i] : UINT32_MAX;
#pragma unroll
    for (u32 level = 1; level <= 9; level++) {
#pragma unroll
        for (u32 stride = 1 << (level - 1); stride > 0; stride /= 2) {
            __syncthreads();
            const u32 i = butterfly(threadIdx.x, stride);
            order(tile[i], tile[i + stride], (i >> level & 1) == 0);
        }
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < 512; i += 256) {
        if (start + i < len) keys[start + i] = tile[i];
    }
}

KERNEL(256) bitonic_step(OUT(u32) keys, size_t len, size_t run, size_t stride) {
    for (size_t n = grid_thread<256>(); n < len / 2; n += gridDim.x * size_t{256}) {
        const size_t i = butterfly(n, stride);
        order(keys[i], keys[i + stride], (i & run) == 0);
    }
}

KERNEL(256) fft(IN(float2) twiddles, OUT(float2) data, size_t len) {
    __shared__ float2 tile[512];
    const size_t start = blockIdx.x * size_t{512};
    for (u32 i = threadIdx.x; i < 512; i += 256) {
        const size_t from = start + (__brev(i) >> 23);
        tile[i] = from < len ? data[from] : float2{};
    }
#pragma unroll
    for (u32 half = 1; half < 512; half *= 2) {
        __syncthreads();
        const u32 i = butterfly(threadIdx.x, half);
        const float2 w = twiddles[i % half * (256 / half)], a = tile[i], b = tile[i + half];
        const float2 t = {w.x * b.x - w.y * b.y, w.x * b.y + w.y * b.x};
        tile[i] = {a.x + t.x, a.y + t.y};
        tile[i + half] = {a.x - t.x, a.y - t.y};
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < 512; i += 256) {
        if (start + i < len) data[start + i] = tile[i];
    }
}
