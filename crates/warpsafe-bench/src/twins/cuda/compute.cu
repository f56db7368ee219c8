// As `fast::rsqrt`, without `rsqrtf`'s care for subnormals.
__device__ float fast_rsqrt(float x) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

KERNEL(256) n_body(IN(float4) bodies, size_t len, OUT(float4) accelerations) {
    __shared__ float4 tile[256];
    const size_t i = grid_thread<256>();
    const float4 me = i < len ? bodies[i] : float4{};
    float4 pull = {};
    for (size_t start = 0; start < len; start += 256) {
        __syncthreads();
        tile[threadIdx.x] = start + threadIdx.x < len ? bodies[start + threadIdx.x] : float4{};
        __syncthreads();
#pragma unroll 32
        for (const float4 other : tile) {
            const float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
            const float nearness = fast_rsqrt(fmaf(z, z, fmaf(y, y, fmaf(x, x, 1e-4f))));
            const float strength = other.w * nearness * nearness * nearness;
            pull = {fmaf(x, strength, pull.x), fmaf(y, strength, pull.y), fmaf(z, strength, pull.z), 0};
        }
    }
    if (i < len) accelerations[i] = pull;
}

__device__ float normal(float d) {
    const float k = 1.0f / fmaf(fabsf(d), 0.2316419f, 1.0f);
    float tail = fmaf(fmaf(fmaf(fmaf(1.3302745f, k, -1.8212559f), k, 1.7814779f), k, -0.35656378f), k, 0.31938154f);
    tail = k * tail * expf(-0.5f * d * d) * 0.39894228f;
    return d > 0 ? 1 - tail : tail;
}

KERNEL(256) black_scholes(float rate, float volatility, IN(float3) options, size_t len, OUT(float2) prices) {
    for (size_t i = grid_thread<256>(); i < len; i += gridDim.x * size_t{256}) {
        const auto [price, strike, years] = options[i];
        const float spread = volatility * sqrtf(years);
        const float d = (logf(price / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
        const float first = normal(d), second = normal(d - spread), discounted = strike * expf(-rate * years);
        prices[i] = {price * first - discounted * second, discounted * (1 - second) - price * (1 - first)};
    }
}

KERNEL(256) mandelbrot(u32 limit, size_t side, OUT(u32) out) {
    const u32 row = blockIdx.y * 8 + threadIdx.x / 32, col = blockIdx.x * 32 + threadIdx.x % 32;
    if (row >= side || col >= side) return;
    const float scale = 2.5f / u32(side), re = fmaf(col, scale, -2.0f), im = fmaf(row, scale, -1.25f);
    float x = 0, y = 0;
    u32 steps = 0;
    while (steps < limit && fmaf(x, x, y * y) <= 4.0f) {
        const float next = fmaf(x, x, fmaf(y, -y, re));
        y = fmaf(x + x, y, im);
        x = next;
        steps++;
    }
    out[row * side + col] = steps;
}

__device__ u32 rotate(u32 x, u32 by) {
    return __funnelshift_r(x, x, by);
}

// The benchmark defines SHA_START and SHA_ROUNDS as the gallery's constants.
KERNEL(128) sha256(IN(uint4) blocks, size_t len, OUT(uint4) digests) {
    constexpr u32 start[8] = SHA_START, rounds[64] = SHA_ROUNDS;
    for (size_t i = grid_thread<128>(); i < len; i += gridDim.x * size_t{128}) {
        u32 w[16], s[8];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const uint4 words = blocks[4 * i + k];
            w[4 * k] = words.x, w[4 * k + 1] = words.y, w[4 * k + 2] = words.z, w[4 * k + 3] = words.w;
        }
#pragma unroll
        for (int k = 0; k < 8; k++) s[k] = start[k];
#pragma unroll
        for (int round = 0; round < 64; round++) {
            if (round >= 16) {
                const u32 x = w[(round + 1) % 16], y = w[(round + 14) % 16];
                w[round % 16] += (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[(round + 9) % 16] +
                                 (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
            }
            const u32 a = s[0], e = s[4];
            const u32 first = s[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & s[5] ^ ~e & s[6]) +
                              rounds[round] + w[round % 16];
            const u32 second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & s[1] ^ a & s[2] ^ s[1] & s[2]);
#pragma unroll
            for (int k = 7; k > 0; k--) s[k] = s[k - 1];
            s[4] += first;
            s[0] = first + second;
        }
#pragma unroll
        for (int k = 0; k < 8; k += 4) {
            digests[2 * i + k / 4] = {s[k] + start[k], s[k + 1] + start[k + 1], s[k + 2] + start[k + 2],
                                      s[k + 3] + start[k + 3]};
        }
    }
}
