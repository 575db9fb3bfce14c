// The kernels that others are held against.

enum { CHAINS = 8 };

// Reads `reads` vectors and writes `writes`, and does nothing else. Each block takes an equal part
// of both, of up to VECTORS a thread, and writes only once it has read, as a real kernel must.
template <unsigned VECTORS>
static __device__ void stream(const uint4 *in, uint4 *out, unsigned reads, unsigned block_reads,
                              unsigned writes, unsigned block_writes) {
  uint4 read[VECTORS] = {}, sum = {};
  for (unsigned k = 0; k < VECTORS; k++) {
    const unsigned own = threadIdx.x + k * blockDim.x, i = blockIdx.x * block_reads + own;
    if (own < block_reads && i < reads) read[k] = in[i];
  }
  for (const uint4 v : read) sum = {sum.x ^ v.x, sum.y ^ v.y, sum.z ^ v.z, sum.w ^ v.w};
  for (unsigned k = 0; k < VECTORS; k++) {
    const unsigned own = threadIdx.x + k * blockDim.x, i = blockIdx.x * block_writes + own;
    if (own < block_writes && i < writes) out[i] = sum;
  }
  // This all but never holds. It keeps the loads of a thread that has nothing to write.
  if ((sum.x ^ sum.y ^ sum.z ^ sum.w) == 0x5eed) out[writes] = sum;
}

// A cold cache holds no code either, so the smallest streams need a kernel as short as can be.
#define STREAM(VECTORS)                                                                            \
  extern "C" __global__ void ks_stream_##VECTORS(const uint4 *in, uint4 *out, unsigned reads,      \
                                                 unsigned block_reads, unsigned writes,            \
                                                 unsigned block_writes) {                          \
    stream<VECTORS>(in, out, reads, block_reads, writes, block_writes);                            \
  }
STREAM(1)
STREAM(2)
STREAM(4)

// Each thread does CHAINS * steps multiply-adds.
template <typename T> static __device__ void multiply_add(const T *in, T *out, int steps) {
  T sums[CHAINS];
  const T factor = in[CHAINS], term = in[CHAINS + 1];
  for (int k = 0; k < CHAINS; k++) sums[k] = in[k];
#ifdef __CUDACC_RTC__
#pragma unroll 32
#endif
  for (int step = 0; step < steps; step++)
    for (T &sum : sums) sum = sum * factor + term;
  T total = 0;
  for (const T sum : sums) total += sum;
  *out = total;
}

extern "C" __global__ void ks_multiply_f32(const float *in, float *out, int steps) {
  multiply_add(in, out, steps);
}

extern "C" __global__ void ks_multiply_f64(const double *in, double *out, int steps) {
  multiply_add(in, out, steps);
}
