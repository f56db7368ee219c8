KERNEL(256) saxpy(float a, IN(float) x, OUT(float) y, size_t len) {
    for (size_t i = grid_thread<256>(); i < len; i += gridDim.x * size_t{256}) y[i] += a * x[i];
}

KERNEL(256) saxpy4(float a, IN(float4) x, OUT(float4) y, size_t len) {
    for (size_t i = grid_thread<256>(); i < len; i += gridDim.x * size_t{256}) y[i] = mul_add(a, x[i], y[i]);
}

KERNEL(256) sum(IN(float) input, size_t len, OUT(float) sums) {
    float mine = 0;
    for (size_t i = grid_thread<256>(); i < len; i += gridDim.x * size_t{256}) mine += input[i];
    const float total = block_reduce(mine, Add{});
    if (threadIdx.x == 0) sums[blockIdx.x] = total;
}

KERNEL(256) tree_sum(IN(float) input, size_t len, OUT(float) sums) {
    __shared__ float partial[256];
    const size_t i = grid_thread<256>();
    partial[threadIdx.x] = i < len ? input[i] : 0.0f;
#pragma unroll
    for (u32 stride = 128; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
    __syncthreads();
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

KERNEL(256) halve_until_small(OUT(float) data) {
    float& x = data[grid_thread<256>()];
    while (block_reduce(fabsf(x), Max{}) > 1.0f) {
        x *= 0.5f;
        __syncthreads();
    }
}

KERNEL(256) histogram(IN(uint8_t) data, size_t len, OUT(u32) total) {
    __shared__ u32 counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = grid_thread<256>(); i < len; i += gridDim.x * size_t{256}) atomicAdd(&counts[data[i]], 1);
    __syncthreads();
    atomicAdd(&total[threadIdx.x], counts[threadIdx.x]);
}

KERNEL(256) compact(IN(float) input, size_t len, OUT(float) out, OUT(u32) count) {
    const size_t i = grid_thread<256>();
    const float value = i < len ? input[i] : 0.0f;
    const u32 lane = threadIdx.x % 32, kept = __ballot_sync(ALL_LANES, value > 0);
    const u32 base = lane == 0 ? atomicAdd(count, __popc(kept)) : 0;
    const u32 at = __shfl_sync(ALL_LANES, base, 0) + __popc(kept & ((1u << lane) - 1));
    if (value > 0) out[at] = value;
}

KERNEL(256) radix_scatter(u32 bit, IN(u32) keys, size_t len, IN(uint2) starts, OUT(u32) out) {
    __shared__ u32 sorted[256];
    const size_t i = grid_thread<256>();
    const u32 t = threadIdx.x, key = i < len ? keys[i] : UINT32_MAX, digit = key >> bit & 1;
    const uint2 ones = block_scan(digit);
    const u32 zeros = 256 - ones.y;
    sorted[digit ? zeros + ones.x : t - ones.x] = key;
    __syncthreads();
    const uint2 start = starts[blockIdx.x];
    if (i < len) out[t < zeros ? start.x + t : start.y + t - zeros] = sorted[t];
}

constexpr u64 PARTIAL = 1ull << 32, COMPLETE = 2ull << 32;

__device__ u32 look_back(volatile u64* status) {
    const u32 lane = threadIdx.x % 32;
    u32 end = blockIdx.x, prefix = 0;
    while (true) {
        const u64 word = end > lane ? status[end - lane - 1] : u64{COMPLETE};
        if (__any_sync(ALL_LANES, word < PARTIAL)) continue;
        const u32 complete = __ballot_sync(ALL_LANES, word >= COMPLETE);
        prefix += warp_reduce(complete == 0 || lane < __ffs(complete) ? u32(word) : 0, Add{});
        if (complete != 0) return prefix;
        end -= 32;
    }
}

KERNEL(256) scan(IN(u32) input, size_t len, OUT(u32) out, volatile u64* status) {
    __shared__ u32 shared_prefix;
    const size_t i = grid_thread<256>();
    const uint2 sums = block_scan(i < len ? input[i] : 0);
    if (threadIdx.x == 0) status[blockIdx.x] = PARTIAL | sums.y;
    if (threadIdx.x < 32) {
        const u32 prefix = look_back(status);
        if (threadIdx.x == 0) {
            status[blockIdx.x] = COMPLETE | (prefix + sums.y);
            shared_prefix = prefix;
        }
    }
    __syncthreads();
    if (i < len) out[i] = shared_prefix + sums.x;
}
