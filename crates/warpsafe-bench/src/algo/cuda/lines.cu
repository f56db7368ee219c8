#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

template <class T> int sum(PARAMETERS) {
    return cub::DeviceReduce::Sum(scratch, bytes, POINTER(const T, 0), POINTER(T, 1), NUMBER(2), stream);
}
EXPORT(sum, f32)
EXPORT(sum, f64)

template <class T> int scan(PARAMETERS) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, POINTER(const T, 0), POINTER(T, 1), NUMBER(2), stream);
}
EXPORT(scan, i32)
EXPORT(scan, f32)
EXPORT(scan, u64)

template <class T> struct Above {
    T least;
    __device__ bool operator()(T value) const { return value > least; }
};

template <class T> int select(PARAMETERS) {
    Above<T> keep;
    memcpy(&keep, &arguments[4], sizeof keep);
    return cub::DeviceSelect::If(scratch, bytes, POINTER(const T, 0), POINTER(T, 1), POINTER(int, 3), NUMBER(2), keep,
                                 stream);
}
EXPORT(select, i32)
EXPORT(select, f32)
EXPORT(select, u64)

template <class T> int histogram(PARAMETERS) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, POINTER(const T, 0), POINTER(u32, 1), NUMBER(3) + 1, 0,
                                               NUMBER(3), NUMBER(2), stream);
}
EXPORT(histogram, u8)
EXPORT(histogram, u32)
