// This follows matrices.cu.
#include <cublasLt.h>
#include <cuda_bf16.h>

using bf16 = __nv_bfloat16;

constexpr size_t WORKSPACE = 32 << 20;

// The arguments are A, B, C, the bias, and then M, K and N.
template <class T> int gemm(PARAMETERS) {
    bytes = WORKSPACE;
    if (!scratch) return 0;
    cublasHandle_t handle = blas(stream);
    cublasSetWorkspace(handle, scratch, WORKSPACE);
    int m = NUMBER(4), k = NUMBER(5), n = NUMBER(6);
    return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &ONE<f32>, POINTER(T, 1), CUDA_R_16BF, n, POINTER(T, 0),
                        CUDA_R_16BF, k, &ZERO<f32>, POINTER(T, 2), CUDA_R_16BF, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
EXPORT(gemm, bf16)

template <class T> int gemm_fused(PARAMETERS) {
    bytes = WORKSPACE;
    if (!scratch) return 0;
    static cublasLtHandle_t handle;
    if (!handle) cublasLtCreate(&handle);
    int m = NUMBER(4), k = NUMBER(5), n = NUMBER(6), found = 0;
    cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_GELU_BIAS;
    cublasLtMatmulDescOpaque_t operation{};
    cublasLtMatrixLayoutOpaque_t a{}, b{}, c{};
    cublasLtMatmulPreferenceOpaque_t preference{};
    cublasLtMatmulHeuristicResult_t best{};
    cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &arguments[3], sizeof(void*));
    cublasLtMatrixLayoutInit(&a, CUDA_R_16BF, k, m, k);
    cublasLtMatrixLayoutInit(&b, CUDA_R_16BF, n, k, n);
    cublasLtMatrixLayoutInit(&c, CUDA_R_16BF, n, m, n);
    cublasLtMatmulPreferenceInit(&preference);
    cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes);
    if (int code = cublasLtMatmulAlgoGetHeuristic(handle, &operation, &b, &a, &c, &c, &preference, 1, &best, &found)) return code;
    return cublasLtMatmul(handle, &operation, &ONE<f32>, POINTER(T, 1), &b, POINTER(T, 0), &a, &ZERO<f32>, POINTER(T, 2), &c,
                          POINTER(T, 2), &c, &best.algo, scratch, WORKSPACE, stream);
}
EXPORT(gemm_fused, bf16)

struct alignas(16) Eight {
    bf16 at[8];
};

__global__ void bias_gelu(Eight* c, const Eight* __restrict__ bias, int across) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= across) return;
    Eight* place = c + size_t(blockIdx.y) * across + col;
    Eight values = *place, added = bias[col];
#pragma unroll
    for (int i = 0; i < 8; i++) {
        float x = float(values.at[i]) + float(added.at[i]), t;
        asm("tanh.approx.f32 %0, %1;" : "=f"(t) : "f"(x * (0.7978846f + 0.0356774f * x * x)));
        values.at[i] = 0.5f * x * (1 + t);
    }
    *place = values;
}

template <class T> int gemm_then_gelu(PARAMETERS) {
    if (int code = gemm<T>(arguments, scratch, bytes, stream); code || !scratch) return code;
    int across = NUMBER(6) / 8;
    bias_gelu<<<dim3((across + 255) / 256, NUMBER(4)), 256, 0, stream>>>(POINTER(Eight, 2), POINTER(Eight, 3), across);
    return cudaGetLastError();
}
EXPORT(gemm_then_gelu, bf16)
