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

// Loads a square with a border of `HALO` around this block's 32 x 32 tile.
template <int HALO>
__device__ void load_with_halo(float* tile, IN(float) input, u32 side) {
    constexpr u32 SIDE = 32 + 2 * HALO;
#pragma unroll
    for (u32 first = 0; first < SIDE * SIDE; first += 256) {
        const u32 i = first + threadIdx.x;
        const u32 row = blockIdx.y * 32 + i / SIDE - HALO, col = blockIdx.x * 32 + i % SIDE - HALO;
        if (i < SIDE * SIDE) tile[i] = row < side && col < side ? input[size_t{row} * side + col] : 0.0f;
    }
}

template <class Value>
__device__ void store_tile(OUT(float) out, u32 side, Value value) {
#pragma unroll
    for (u32 first = 0; first < 32; first += 8) {
        const u32 r = first + threadIdx.x / 32, c = threadIdx.x % 32;
        const u32 row = blockIdx.y * 32 + r, col = blockIdx.x * 32 + c;
        if (row < side && col < side) out[size_t{row} * side + col] = value(r, c);
    }
}

KERNEL(256) jacobi(IN(float) input, size_t side, OUT(float) out) {
    constexpr u32 STEPS = 4, SIDE = 32 + 2 * STEPS;
    __shared__ float tiles[2][SIDE * SIDE];
    load_with_halo<STEPS>(tiles[0], input, side);
#pragma unroll
    for (u32 step = 0; step < STEPS; step++) {
        const float* u = tiles[step % 2];
        __syncthreads();
#pragma unroll
        for (u32 first = 0; first < SIDE * SIDE; first += 256) {
            const u32 i = first + threadIdx.x;
            const bool inside = i / SIDE - 1 < SIDE - 2 && i % SIDE - 1 < SIDE - 2;
            if (i < SIDE * SIDE) {
                tiles[1 - step % 2][i] = inside ? 0.25f * (u[i - SIDE] + u[i + SIDE] + u[i - 1] + u[i + 1]) : 0.0f;
            }
        }
    }
    __syncthreads();
    store_tile(out, side, [&](u32 r, u32 c) { return tiles[STEPS % 2][(r + STEPS) * SIDE + c + STEPS]; });
}

struct Filter {
    float weights[5][5];
};

KERNEL(256) convolve(const __grid_constant__ Filter filter, IN(float) image, size_t side, OUT(float) out) {
    __shared__ float tile[36 * 36];
    load_with_halo<2>(tile, image, side);
    __syncthreads();
    store_tile(out, side, [&](u32 r, u32 c) {
        float sum = 0;
#pragma unroll
        for (u32 i = 0; i < 5; i++) {
#pragma unroll
            for (u32 j = 0; j < 5; j++) sum = fmaf(filter.weights[i][j], tile[(r + i) * 36 + c + j], sum);
        }
        return sum;
    });
}
