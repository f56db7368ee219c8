// The twin of the gallery's `matmul`, as a whole program. The argument is the side.
#include <cstdlib>
#include <vector>

__global__ void matmul(const float* a, const float* b, float* c, int n) {
    __shared__ float of_a[16][16], of_b[16][16];
    int r = threadIdx.y, k = threadIdx.x, row = 16 * blockIdx.y + r, col = 16 * blockIdx.x + k;
    float sum = 0;
    for (int step = 0; step < n; step += 16) {
        of_a[r][k] = a[row * n + step + k];
        of_b[r][k] = b[(step + r) * n + col];
        __syncthreads();
        for (int i = 0; i < 16; i++) sum += of_a[r][i] * of_b[i][k];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

int main(int, char** arguments) {
    int n = std::atoi(arguments[1]);
    std::vector<float> host(n * n, 1);
    size_t bytes = host.size() * sizeof(float);
    float *ones, *c;
    cudaMalloc(&ones, bytes);
    cudaMalloc(&c, bytes);
    cudaMemcpy(ones, host.data(), bytes, cudaMemcpyHostToDevice);
    matmul<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(ones, ones, c, n);
    cudaMemcpy(host.data(), c, bytes, cudaMemcpyDeviceToHost);
    return host.back() != n;
}
