// C = A B in row-major f32. A block makes a TILE x TILE piece of C, and a thread WORK x WORK of
// that. The sizes must be multiples of the tiles.
namespace tiled {

template <int TILE, int DEPTH, int WORK>
__global__ void __launch_bounds__(TILE *TILE / (WORK * WORK))
    matmul(float *c, const float *a, const float *b, int n, int k) {
  constexpr int side = TILE / WORK;
  __shared__ float a_tile[DEPTH][TILE + 1], b_tile[DEPTH][TILE];
  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  float sums[WORK][WORK] = {};

  for (int start = 0; start < k; start += DEPTH) {
    for (int i = threadIdx.y * side + threadIdx.x; i < TILE * DEPTH; i += side * side) {
      a_tile[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * k + start + i % DEPTH];
      b_tile[i / TILE][i % TILE] = b[(start + i / TILE) * n + left + i % TILE];
    }
    __syncthreads();
#pragma unroll
    for (int d = 0; d < DEPTH; d++)
#pragma unroll
      for (int y = 0; y < WORK; y++)
#pragma unroll
        for (int x = 0; x < WORK; x++)
          sums[y][x] += a_tile[d][y * side + threadIdx.y] * b_tile[d][x * side + threadIdx.x];
    __syncthreads();
  }

#pragma unroll
  for (int y = 0; y < WORK; y++)
#pragma unroll
    for (int x = 0; x < WORK; x++)
      c[(top + y * side + threadIdx.y) * n + left + x * side + threadIdx.x] = sums[y][x];
}

} // namespace tiled
