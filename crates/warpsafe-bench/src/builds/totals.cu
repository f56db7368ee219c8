#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/transform_iterator.h>

struct Square {
    __host__ __device__ int operator()(int x) const { return x * x; }
};

int main() {
    int host[100], *input, *totals;
    for (int i = 0; i < 100; i++) host[i] = i;
    cudaMalloc(&input, sizeof host);
    cudaMalloc(&totals, sizeof host + sizeof(int));
    cudaMemcpy(input, host, sizeof host, cudaMemcpyHostToDevice);
    auto squares = thrust::make_transform_iterator(input, Square());
    void* scratch;
    size_t bytes = 1 << 20;
    cudaMalloc(&scratch, bytes);
    cub::DeviceReduce::Sum(scratch, bytes, squares, totals, 100);
    cub::DeviceScan::InclusiveSum(scratch, bytes, squares, totals + 1, 100);
    cudaMemcpy(host, totals, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d [%d, %d, %d, %d]\n", host[0], host[1], host[2], host[3], host[4]);
}
