// The sum of a long vector in two passes: each block writes a partial sum, then one block adds
// them.
#include <cub/block/block_reduce.cuh>

using BlockSum = cub::BlockReduce<float, BLOCK_THREADS>;

extern "C" __global__ void partial_sums(float *partials, const float4 *x, int vectors) {
  __shared__ BlockSum::TempStorage storage;
  constexpr int unroll = UNROLL;
  float sum = 0;
#pragma unroll unroll
  for (int i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < vectors;
       i += gridDim.x * BLOCK_THREADS) {
    const float4 v = x[i];
    sum += (v.x + v.y) + (v.z + v.w);
  }
  sum = BlockSum(storage).Sum(sum);
  if (threadIdx.x == 0) partials[blockIdx.x] = sum;
}

extern "C" __global__ void final_sum(float *total, const float *partials, int count) {
  __shared__ BlockSum::TempStorage storage;
  float sum = 0;
  for (int i = threadIdx.x; i < count; i += BLOCK_THREADS) sum += partials[i];
  sum = BlockSum(storage).Sum(sum);
  if (threadIdx.x == 0) *total = sum;
}
