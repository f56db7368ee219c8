// The README's program in CUDA C++.
#include <cstdio>

__global__ void __launch_bounds__(256) reverse(const int* __restrict__ input, int* __restrict__ out, int len) {
    __shared__ int tile[256];
    const int t = threadIdx.x, i = blockIdx.x * 256 + t;
    tile[t] = i < len ? input[i] : 0;
    __syncthreads();
    if (i < len) out[i] = tile[255 - t];
}

int main() {
    int values[512], *input, *out;
    for (int i = 0; i < 512; i++) values[i] = i;
    cudaMalloc(&input, sizeof values);
    cudaMalloc(&out, sizeof values);
    cudaMemcpy(input, values, sizeof values, cudaMemcpyHostToDevice);
    reverse<<<2, 256>>>(input, out, 512);
    if (cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    printf("[%d, %d, %d, %d]\n", values[0], values[1], values[2], values[3]);
}
