__device__ float mix(float a, float b, float part) {
    return fmaf(b - a, part, a);
}

KERNEL(256) resize(IN(uchar4) image, u32 from, OUT(uchar4) out, u32 to) {
    const float scale = float(from) / float(to);
#pragma unroll
    for (u32 first = 0; first < 32; first += 8) {
        const u32 row = blockIdx.y * 32 + first + threadIdx.x / 32, col = blockIdx.x * 32 + threadIdx.x % 32;
        if (row >= to || col >= to) return;
        const float down = row * scale, across = col * scale;
        const u32 above = down, below = min(above + 1, from - 1), before = across, after = min(before + 1, from - 1);
        const float y = down - truncf(down), x = across - truncf(across);
        const uchar4 a = image[size_t{above} * from + before], b = image[size_t{above} * from + after];
        const uchar4 c = image[size_t{below} * from + before], d = image[size_t{below} * from + after];
        auto blend = [&](float a, float b, float c, float d) -> uint8_t {
            return mix(mix(a, b, x), mix(c, d, x), y) + 0.5f;
        };
        out[size_t{row} * to + col] = {blend(a.x, b.x, c.x, d.x), blend(a.y, b.y, c.y, d.y),
                                       blend(a.z, b.z, c.z, d.z), blend(a.w, b.w, c.w, d.w)};
    }
}

__device__ float dot(float3 a, float3 b) {
    return fmaf(a.z, b.z, fmaf(a.y, b.y, a.x * b.x));
}

// A sphere's radius is its fourth element.
KERNEL(256) trace(IN(float4) spheres, u32 count, IN(float3) rays, size_t len, OUT(float) depths) {
    for (size_t i = grid_thread<256>(); i < len; i += gridDim.x * size_t{256}) {
        const float3 ray = rays[i];
        const float scale = 1.0f / sqrtf(dot(ray, ray));
        const float3 direction = {ray.x * scale, ray.y * scale, ray.z * scale};
        float depth = INFINITY;
        for (u32 k = 0; k < count; k++) {
            const float4 sphere = spheres[k];
            const float3 centre = {sphere.x, sphere.y, sphere.z};
            const float along = dot(centre, direction);
            const float inside = fmaf(along, along, fmaf(sphere.w, sphere.w, -dot(centre, centre)));
            if (inside >= 0) {
                const float distance = along - sqrtf(inside);
                if (distance > 0) depth = fminf(depth, distance);
            }
        }
        depths[i] = depth;
    }
}
