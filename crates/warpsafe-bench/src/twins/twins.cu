// The gallery's kernels as a CUDA programmer would write them: the same algorithms, without checks.

#define KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)

constexpr unsigned ALL_LANES = 0xffffffff;

__device__ float warp_sum(float value) {
#pragma unroll
    for (int mask = 16; mask > 0; mask /= 2) value += __shfl_xor_sync(ALL_LANES, value, mask);
    return value;
}

KERNEL(256) sum(const float* __restrict__ input, size_t len, float* __restrict__ sums) {
    __shared__ float partial[8];
    float mine = 0;
    for (size_t i = blockIdx.x * 256ull + threadIdx.x; i < len; i += gridDim.x * 256ull) mine += input[i];
    mine = warp_sum(mine);
    if (threadIdx.x % 32 == 31) partial[threadIdx.x / 32] = mine;
    __syncthreads();
    if (threadIdx.x == 0) {
        float total = partial[0];
        for (int warp = 1; warp < 8; warp++) total += partial[warp];
        sums[blockIdx.x] = total;
    }
}

// `out` has `cols` rows of `rows`.
KERNEL(256) transpose(const float* __restrict__ input, size_t rows, size_t cols, float* __restrict__ out) {
    __shared__ float tile[32][33];
    const unsigned x = threadIdx.x % 32, y = threadIdx.x / 32;
    const unsigned top = blockIdx.y * 32, left = blockIdx.x * 32;
#pragma unroll
    for (unsigned r = 0; r < 32; r += 8) {
        const unsigned row = left + y + r, col = top + x;
        tile[y + r][x] = row < rows && col < cols ? input[row * cols + col] : 0.0f;
    }
    __syncthreads();
#pragma unroll
    for (unsigned r = 0; r < 32; r += 8) {
        const unsigned row = top + y + r, col = left + x;
        if (row < cols && col < rows) out[row * rows + col] = tile[x][y + r];
    }
}

__device__ float4 mul_add(float a, float4 x, float4 y) {
    return {fmaf(a, x.x, y.x), fmaf(a, x.y, y.y), fmaf(a, x.z, y.z), fmaf(a, x.w, y.w)};
}

// `a` is m x k and `b` is 4k x n, where k and n count `float4`s.
KERNEL(256, 2) sgemm(const float4* __restrict__ a, const float4* __restrict__ b, float4* __restrict__ c,
                     size_t m, size_t n, size_t k) {
    __shared__ float4 tile_a[2][128][2], tile_b[2][8][32];
    const unsigned t = threadIdx.x, top = blockIdx.y * 128, left = blockIdx.x * 32;
    const unsigned row = t / 16 * 8, col = t % 16 * 2;
    const unsigned a_row = top + t / 2, b_col = left + t % 16 * 2 + t % 32 / 16;
    const float4 zero = {};
    auto load_a = [&](unsigned step) {
        const unsigned at = 2 * step + t % 2;
        return a_row < m && at < k ? a[a_row * k + at] : zero;
    };
    auto load_b = [&](unsigned step) {
        const unsigned at = 8 * step + t / 32;
        return at < 4 * k && b_col < n ? b[at * n + b_col] : zero;
    };
    tile_a[0][t / 2][t % 2] = load_a(0);
    tile_b[0][t / 32][t % 32] = load_b(0);

    float4 sum[8][2] = {};
    const unsigned steps = (k + 1) / 2;
    for (unsigned step = 0; step < steps; step++) {
        const unsigned now = step % 2;
        __syncthreads();
        const float4 next_a = load_a(step + 1), next_b = load_b(step + 1);
#pragma unroll
        for (int quad = 0; quad < 2; quad++) {
            float4 as[8];
#pragma unroll
            for (int i = 0; i < 8; i++) as[i] = tile_a[now][row + i][quad];
#pragma unroll
            for (int q = 0; q < 4; q++) {
                const float4 bs[2] = {tile_b[now][4 * quad + q][col / 2], tile_b[now][4 * quad + q][16 + col / 2]};
#pragma unroll
                for (int i = 0; i < 8; i++) {
                    const float value = q == 0 ? as[i].x : q == 1 ? as[i].y : q == 2 ? as[i].z : as[i].w;
                    sum[i][0] = mul_add(value, bs[0], sum[i][0]);
                    sum[i][1] = mul_add(value, bs[1], sum[i][1]);
                }
            }
        }
        tile_a[1 - now][t / 2][t % 2] = next_a;
        tile_b[1 - now][t / 32][t % 32] = next_b;
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
#pragma unroll
        for (int j = 0; j < 2; j++) {
            if (top + row + i < m && left + col + j < n) c[(top + row + i) * n + left + col + j] = sum[i][j];
        }
    }
}
