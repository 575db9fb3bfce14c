#include <cublas_v2.h>

static cublasHandle_t handle;

cublasStatus_t make_handle() {
  return handle ? CUBLAS_STATUS_SUCCESS : cublasCreate(&handle);
}

// cuBLAS takes its matrices by columns, so it is asked for the transpose: y^T = w x^T.
cublasStatus_t multiply(void *y, const void *x, const void *w, int m, int n, int k,
                        cudaStream_t stream) {
  const float one = 1, zero = 0;
  cublasSetStream(handle, stream);
  return cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, w, CUDA_R_16BF, k, x,
                      CUDA_R_16BF, k, &zero, y, CUDA_R_16BF, n, CUBLAS_COMPUTE_32F,
                      CUBLAS_GEMM_DEFAULT);
}
