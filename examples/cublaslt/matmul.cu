#include <cublasLt.h>
#include <cuda_bf16.h>

#include <cstdint>
#include <stdexcept>

using bf16 = __nv_bfloat16;

struct Problem {
  int m, n, k, is_gradient;
};

constexpr int AS_LISTED = -1, MOST_LISTED = 8;

// What the set-up leaves for the timed calls. cuBLASLt takes its matrices by columns, so it is
// asked for the transpose of y, with w as its first matrix.
static cublasLtHandle_t handle;
static cublasLtMatmulDescOpaque_t operation;
static cublasLtMatrixLayoutOpaque_t w_layout, x_layout, y_layout;
static cublasLtMatmulAlgo_t algorithm;

static void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasLtGetStatusString(status));
}

template <typename T> static void describe(cublasLtMatmulDescAttributes_t attribute, T value) {
  check(cublasLtMatmulDescSetAttribute(&operation, attribute, &value, sizeof value));
}

static void lay_out(cublasLtMatrixLayout_t layout, int rows, int columns) {
  check(cublasLtMatrixLayoutInit(layout, CUDA_R_16BF, rows, columns, rows));
}

static void describe_problem(Problem p, const bf16 *bias) {
  check(cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  lay_out(&y_layout, p.n, p.m);
  if (p.is_gradient) {
    describe(CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_T);
    lay_out(&w_layout, p.n, p.k);
    lay_out(&x_layout, p.m, p.k);
  } else {
    describe(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    describe(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
    describe(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
    lay_out(&w_layout, p.k, p.n);
    lay_out(&x_layout, p.k, p.m);
  }
}

static cublasLtMatmulAlgo_t listed_algorithm(int place, size_t workspace_bytes) {
  cublasLtMatmulPreferenceOpaque_t preference;
  check(cublasLtMatmulPreferenceInit(&preference));
  check(cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                             &workspace_bytes, sizeof workspace_bytes));
  cublasLtMatmulHeuristicResult_t listed[MOST_LISTED];
  int count = 0;
  check(cublasLtMatmulAlgoGetHeuristic(handle, &operation, &w_layout, &x_layout, &y_layout,
                                       &y_layout, &preference, MOST_LISTED, listed, &count));
  if (place >= count) throw std::runtime_error("the library lists fewer algorithms");
  return listed[place].algo;
}

template <typename T> static void change(cublasLtMatmulAlgoConfigAttributes_t setting, int value) {
  const T typed = static_cast<T>(value);
  if (value != AS_LISTED)
    check(cublasLtMatmulAlgoConfigSetAttribute(&algorithm, setting, &typed, sizeof typed));
}

// The set-up. It is not timed, and a config that it refuses is never launched.
void choose_algorithm(bf16 *, const bf16 *, const bf16 *, const bf16 *bias, Problem problem, void *,
                      size_t workspace_bytes, int place, int tile, int cluster, int split_k,
                      int custom) {
  if (!handle) check(cublasLtCreate(&handle));
  describe_problem(problem, bias);
  algorithm = listed_algorithm(place, workspace_bytes);
  change<uint32_t>(CUBLASLT_ALGO_CONFIG_TILE_ID, tile);
  change<uint16_t>(CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID, cluster);
  change<uint32_t>(CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION, custom);
  change<int32_t>(CUBLASLT_ALGO_CONFIG_SPLITK_NUM, split_k);
  if (split_k != AS_LISTED)
    change<uint32_t>(CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME,
                     split_k > 1 ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE
                                 : CUBLASLT_REDUCTION_SCHEME_NONE);
  cublasLtMatmulHeuristicResult_t needs;
  check(cublasLtMatmulAlgoCheck(handle, &operation, &w_layout, &x_layout, &y_layout, &y_layout,
                                &algorithm, &needs));
  if (needs.workspaceSize > workspace_bytes) throw std::runtime_error("it needs more workspace");
}

void matmul(bf16 *y, const bf16 *x, const bf16 *w, const bf16 *, Problem, void *workspace,
            size_t workspace_bytes, int, int, int, int, int, cudaStream_t stream) {
  const float one = 1, zero = 0;
  check(cublasLtMatmul(handle, &operation, &one, w, &w_layout, x, &x_layout, &zero, y, &y_layout, y,
                       &y_layout, &algorithm, workspace, workspace_bytes, stream));
}

// The reference, in which a warp sums each element of y.
__global__ void plain_matmul(bf16 *y, const bf16 *x, const bf16 *w, const bf16 *bias, Problem p) {
  const long long element = blockIdx.x * (long long)blockDim.y + threadIdx.y;
  const long long row = element / p.n, column = element % p.n;
  if (row >= p.m) return;
  float sum = 0;
  for (long long i = threadIdx.x; i < p.k; i += warpSize) {
    const float from_x = x[p.is_gradient ? i * p.m + row : row * p.k + i];
    const float from_w = w[p.is_gradient ? i * p.n + column : column * p.k + i];
    sum += from_x * from_w;
  }
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) y[element] = p.is_gradient ? sum : sum + float(bias[column]);
}
