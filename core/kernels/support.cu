// The kernels that kscript itself launches. Each works with any grid.
#include "elements.h"

#define EACH(i, count)                                                                             \
  for (ks_i64 i = (ks_i64)blockIdx.x * blockDim.x + threadIdx.x; i < (count);                      \
       i += (ks_i64)gridDim.x * blockDim.x)

#ifdef __CUDACC_RTC__
static __device__ ks_u64 nanoseconds() {
  ks_u64 now;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
  return now;
}
#endif

extern "C" __global__ void ks_fill_view(const __grid_constant__ ks_view view, const ks_fill fill) {
  EACH(i, view.count) {
    const ks_i64 offset = ks_offset_of(&view, i);
    ks_store(&view, offset, ks_fill_value(&fill, view.dtype, offset));
  }
}

extern "C" __global__ void ks_copy_view(const __grid_constant__ ks_view to,
                                        const __grid_constant__ ks_view from) {
  EACH(i, to.count) ks_store(&to, ks_offset_of(&to, i), ks_load(&from, ks_offset_of(&from, i)));
}

static __device__ bool is_vectorized(const ks_view *view) {
  return view->rank == 1 && view->strides[0] == 1 && view->address % sizeof(uint4) == 0;
}

static __device__ bool same_vector(const ks_view *a, const ks_view *b, ks_i64 index) {
  const uint4 x = ((const uint4 *)a->address)[index], y = ((const uint4 *)b->address)[index];
  return x.x == y.x && x.y == y.y && x.z == y.z && x.w == y.w;
}

// Most elements are equal to the bit, so dense views are skimmed 16 bytes at a time.
extern "C" __global__ void ks_compare_views(ks_comparison *total,
                                            const __grid_constant__ ks_view actual,
                                            const __grid_constant__ ks_view expected,
                                            const ks_tolerance tolerance) {
  ks_comparison own = {};
  const bool skim = is_vectorized(&actual) && is_vectorized(&expected);
  const ks_i64 run = skim ? (ks_i64)sizeof(uint4) / ks_size_of(actual.dtype) : 1;
  const ks_i64 runs = (actual.count + run - 1) / run;
  EACH(r, runs) {
    const ks_i64 end = (r + 1) * run;
    if (skim && end <= actual.count && same_vector(&actual, &expected, r)) continue;
    for (ks_i64 i = r * run; i < end && i < actual.count; i++)
      ks_compare_element(&own, &tolerance, actual.dtype, i,
                         ks_load(&actual, ks_offset_of(&actual, i)),
                         ks_load(&expected, ks_offset_of(&expected, i)));
  }
  if (!own.first_inverted) return;
  atomicAdd(&total->mismatches, own.mismatches);
  atomicAdd(&total->unwritten, own.unwritten);
  atomicMax(&total->first_inverted, own.first_inverted);
}

extern "C" __global__ void ks_summarize_view(ks_summary *total,
                                             const __grid_constant__ ks_view view,
                                             const ks_tolerance tolerance) {
  ks_summary own = {};
  EACH(i, view.count) {
    ks_summarize_element(&own, &tolerance, view.dtype, i, ks_load(&view, ks_offset_of(&view, i)));
  }
  if (own.digest) atomicAdd(&total->digest, own.digest);
  if (own.poisoned) atomicAdd(&total->poisoned, own.poisoned);
  if (own.nonfinite) atomicAdd(&total->nonfinite, own.nonfinite);
  if (own.nonzero) atomicAdd(&total->nonzero, own.nonzero);
  if (own.exponents) atomicAdd(&total->exponents, own.exponents);
  if (own.any_set & ~total->any_set) atomicOr(&total->any_set, own.any_set);
  if (own.any_clear & ~total->any_clear) atomicOr(&total->any_clear, own.any_clear);
}

// Reads zeroed memory, which leaves L2 full of clean lines. The store never happens; it keeps the
// loads from being optimised away.
extern "C" __global__ void ks_flush(uint4 *zeros, ks_i64 count) {
  unsigned seen = 0;
  EACH(i, count) {
    const uint4 v = zeros[i];
    seen |= v.x | v.y | v.z | v.w;
  }
  if (seen) zeros->x = 0;
}

// Holds its stream until the host has queued the work behind it. It gives up after a second, so a
// launch that waits for the GPU to go idle cannot deadlock.
extern "C" __global__ void ks_hold(const volatile ks_u64 *released, ks_u64 ticket) {
  const ks_u64 start = nanoseconds();
  while (*released < ticket && nanoseconds() - start < 1000000000) {
  }
}

// Stays busy for a while and reports the SM clock in kHz.
extern "C" __global__ void ks_read_clock(ks_u64 *khz, ks_u64 duration_ns) {
  const ks_u64 start = nanoseconds();
  const ks_i64 first = clock64();
  ks_u64 now = start;
  while (now - start < duration_ns) now = nanoseconds();
  if (blockIdx.x == 0 && threadIdx.x == 0)
    *khz = (ks_u64)(clock64() - first) * 1000000 / (now - start);
}
