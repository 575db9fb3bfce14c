// What kscript's own kernels share. Each of them works with any grid. It follows elements.h.
#ifndef KS_GRID_H
#define KS_GRID_H

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `i`.
#define EACH(i, count)                                                                             \
  for (ks_i64 i = (ks_i64)blockIdx.x * blockDim.x + threadIdx.x; i < (count);                      \
       i += (ks_i64)gridDim.x * blockDim.x)
// NOLINTEND(bugprone-macro-parentheses)

static __device__ bool same_vector(const uint4 x, const uint4 y) {
  return x.x == y.x && x.y == y.y && x.z == y.z && x.w == y.w;
}

static __device__ void add_comparison(ks_comparison *total, const ks_comparison *own) {
  if (!own->first_inverted) return;
  atomicAdd(&total->mismatches, own->mismatches);
  atomicAdd(&total->unwritten, own->unwritten);
  atomicMax(&total->first_inverted, own->first_inverted);
}

static __device__ uint4 vector_of(ks_u64 bits, int size) {
  for (int width = 8 * size; width < 64; width *= 2) bits |= bits << width;
  const unsigned low = (unsigned)bits, high = (unsigned)(bits >> 32);
  return {low, high, low, high};
}

#endif
