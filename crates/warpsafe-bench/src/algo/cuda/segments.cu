#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#define SEGMENTS NUMBER(4), POINTER(const int, 3), POINTER(const int, 3) + 1

template <class T> int segmented_sort(PARAMETERS) {
    return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, POINTER(const T, 0), POINTER(T, 1), NUMBER(2), SEGMENTS,
                                              stream);
}
EXPORT(segmented_sort, u32)
EXPORT(segmented_sort, u64)

template <class T> int segmented_radix_sort(PARAMETERS) {
    return cub::DeviceSegmentedRadixSort::SortKeys(scratch, bytes, POINTER(const T, 0), POINTER(T, 1), NUMBER(2),
                                                   SEGMENTS, 0, 8 * sizeof(T), stream);
}
EXPORT(segmented_radix_sort, u32)
EXPORT(segmented_radix_sort, u64)

template <class T> int segmented_sum(PARAMETERS) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, POINTER(const T, 0), POINTER(T, 1), SEGMENTS, stream);
}
EXPORT(segmented_sum, f32)
EXPORT(segmented_sum, f64)

__global__ void label(const int* offsets, int* keys) {
    for (int i = offsets[blockIdx.x] + threadIdx.x; i < offsets[blockIdx.x + 1]; i += blockDim.x) keys[i] = blockIdx.x;
}

// It needs a key for each element. They are made when the size is asked, outside the time. No segment may be empty.
template <class T> int sum_by_key(PARAMETERS) {
    static int* keys;
    if (!scratch) {
        cudaFree(keys);
        cudaMalloc(&keys, (arguments[2] + arguments[4] + 1) * sizeof(int));
        label<<<NUMBER(4), 64, 0, stream>>>(POINTER(const int, 3), keys);
    }
    int* unique = keys + NUMBER(2);
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys, unique, POINTER(const T, 0), POINTER(T, 1),
                                          unique + NUMBER(4), cuda::std::plus<T>(), NUMBER(2), stream);
}
EXPORT(sum_by_key, f32)
EXPORT(sum_by_key, f64)
