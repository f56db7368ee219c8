#include <cublas_v2.h>
#include <type_traits>
#include <utility>

// cuBLAS goes by columns, so each call works on the transposes.
static cublasHandle_t blas(cudaStream_t stream) {
    static cublasHandle_t handle;
    if (!handle && cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS) cublasSetStream(handle, stream);
    return handle;
}

template <class T> const T ONE = 1;
template <class T> const T ZERO = 0;

template <class T, class Single, class Double> auto by_type(Single for_f32, Double for_f64) {
    if constexpr (std::is_same_v<T, f32>) return for_f32;
    else return for_f64;
}

template <class T> int transpose(PARAMETERS) {
    int rows = NUMBER(2), cols = NUMBER(3);
    return by_type<T>(cublasSgeam, cublasDgeam)(blas(stream), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &ONE<T>,
                                                POINTER(T, 0), cols, &ZERO<T>, nullptr, rows, POINTER(T, 1), rows);
}
EXPORT(transpose, f32)
EXPORT(transpose, f64)

template <class T> int matmul(PARAMETERS) {
    int n = NUMBER(3);
    return cublasSgemm(blas(stream), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &ONE<T>, POINTER(T, 1), n, POINTER(T, 0), n,
                       &ZERO<T>, POINTER(T, 2), n);
}
EXPORT(matmul, f32)

template <class T> int batched(PARAMETERS) {
    int n = NUMBER(3);
    return by_type<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched)(
        blas(stream), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &ONE<T>, POINTER(T, 1), n, n * n, POINTER(T, 0), n, n * n,
        &ZERO<T>, POINTER(T, 2), n, n * n, NUMBER(4));
}
EXPORT(batched, f32)
EXPORT(batched, f64)

// A thread walks down a few rows, so that it has several loads in flight.
constexpr int STRIP = 4;

template <class T> __global__ void step(const T* __restrict__ old, T* __restrict__ next, int rows, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
        int row = blockIdx.y * STRIP + i;
        if (row >= rows || col >= cols) return;
        const T* at = old + size_t(row) * cols + col;
        bool is_border = row == 0 || col == 0 || row == rows - 1 || col == cols - 1;
        next[at - old] = is_border ? *at : T(0.2f) * (*at + at[-cols] + at[cols] + at[-1] + at[1]);
    }
}

template <class T> int stencil(PARAMETERS) {
    int rows = NUMBER(2), cols = NUMBER(3), steps = NUMBER(4);
    bytes = sizeof(T) * rows * cols;
    if (!scratch) return 0;
    T *to = POINTER(T, 1), *other = static_cast<T*>(scratch);
    if (steps % 2 == 0) std::swap(to, other);
    dim3 grid((cols + 255) / 256, (rows + STRIP - 1) / STRIP);
    for (int i = 0; i < steps; i++, std::swap(to, other))
        step<<<grid, 256, 0, stream>>>(i == 0 ? POINTER(T, 0) : other, to, rows, cols);
    return cudaGetLastError();
}
EXPORT(stencil, f32)
EXPORT(stencil, f64)
