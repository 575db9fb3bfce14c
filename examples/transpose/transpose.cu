// A transpose whose tiles are fetched by the tensor memory accelerator. Needs sm_90 or later.
#include <cuda.h>

static __device__ unsigned shared_address(const void *p) {
  return __cvta_generic_to_shared(p);
}

// A row of the tile is 128 bytes, swizzled so that reading down a column spreads over the banks.
constexpr int WIDTH = 32;

extern "C" __global__ void transpose(float *out, const __grid_constant__ CUtensorMap in, int rows,
                                     int columns) {
  __shared__ alignas(1024) float4 tile[HEIGHT][WIDTH / 4];
  __shared__ unsigned long long arrived;
  const unsigned barrier = shared_address(&arrived);
  const int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;

  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier));
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
                 "r"(unsigned(sizeof tile)));
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(tile)),
                 "l"(&in), "r"(left), "r"(top), "r"(barrier)
                 : "memory");
  }
  __syncthreads();
  for (unsigned done = 0; !done;)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 "
                 "%0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier)
                 : "memory");

  for (int i = threadIdx.x; i < HEIGHT * WIDTH / 4; i += THREADS) {
    const int y = i % HEIGHT, chunk = i / HEIGHT;
    const float4 v = tile[y][chunk ^ y % 8];
    const float values[] = {v.x, v.y, v.z, v.w};
    for (int j = 0; j < 4; j++) {
      const int x = left + 4 * chunk + j;
      if (top + y < rows && x < columns) out[size_t(x) * rows + top + y] = values[j];
    }
  }
}

extern "C" __global__ void transpose_naively(float *out, const float *in, int rows, int columns) {
  const int y = blockIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < columns) out[size_t(x) * rows + y] = in[size_t(y) * columns + x];
}
