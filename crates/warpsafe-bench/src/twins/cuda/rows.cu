template <u32 TEAM, class Reduce>
__device__ void softmax(IN(float) x, OUT(float) y, u32 cols, Reduce reduce) {
    const u32 first = threadIdx.x % TEAM;
    float max = -FLT_MAX, sum = 0;
    for (u32 i = first; i < cols; i += TEAM) max = fmaxf(max, x[i]);
    max = reduce(max, Max{});
    for (u32 i = first; i < cols; i += TEAM) sum += expf(x[i] - max);
    sum = reduce(sum, Add{});
    for (u32 i = first; i < cols; i += TEAM) y[i] = expf(x[i] - max) / sum;
}

KERNEL(256) softmax_wide(IN(float) x, size_t rows, size_t cols, OUT(float) y) {
    const size_t start = blockIdx.x * cols;
    softmax<256>(x + start, y + start, cols, [](float value, auto op) { return block_reduce(value, op); });
}

KERNEL(128) softmax_narrow(IN(float) x, size_t rows, size_t cols, OUT(float) y) {
    const size_t row = grid_thread<128>() / 32;
    if (row >= rows) return;
    softmax<32>(x + row * cols, y + row * cols, cols, [](float value, auto op) { return warp_reduce(value, op); });
}

KERNEL(128) spmv(IN(u32) starts, IN(u32) cols, IN(float) values, IN(float) x, OUT(float) y, size_t rows) {
    const size_t row = grid_thread<128>() / 32;
    if (row >= rows) return;
    const u32 lane = threadIdx.x % 32, end = starts[row + 1];
    float sum = 0;
    for (u32 i = starts[row] + lane; i < end; i += 32) sum += values[i] * x[cols[i]];
    sum = warp_reduce(sum, Add{});
    if (lane == 0) y[row] = sum;
}
