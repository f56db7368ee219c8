#include <cub/device/device_radix_sort.cuh>

template <class T> int sort(PARAMETERS) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, POINTER(const T, 0), POINTER(T, 1), NUMBER(2), 0,
                                          8 * sizeof(T), stream);
}
EXPORT(sort, u32)
EXPORT(sort, f32)
EXPORT(sort, u64)
EXPORT(sort, f64)

template <class T> int sort_pairs(PARAMETERS) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, POINTER(const T, 0), POINTER(T, 1), POINTER(const T, 3),
                                           POINTER(T, 4), NUMBER(2), 0, 8 * sizeof(T), stream);
}
EXPORT(sort_pairs, u32)
EXPORT(sort_pairs, u64)
