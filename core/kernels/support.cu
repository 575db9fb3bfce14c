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

extern "C" __global__ void ks_fill_view(const __grid_constant__ ks_view view,
                                        const __grid_constant__ ks_fill fill) {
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

static __device__ bool same_vector(const uint4 x, const uint4 y) {
  return x.x == y.x && x.y == y.y && x.z == y.z && x.w == y.w;
}

static __device__ void add_comparison(ks_comparison *total, const ks_comparison *own) {
  if (!own->first_inverted) return;
  atomicAdd(&total->mismatches, own->mismatches);
  atomicAdd(&total->unwritten, own->unwritten);
  atomicMax(&total->first_inverted, own->first_inverted);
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
  const uint4 *actuals = (const uint4 *)actual.address,
              *expecteds = (const uint4 *)expected.address;
  EACH(r, runs) {
    const ks_i64 end = (r + 1) * run;
    if (skim && end <= actual.count && same_vector(actuals[r], expecteds[r])) continue;
    for (ks_i64 i = r * run; i < end && i < actual.count; i++)
      ks_compare_element(&own, &tolerance, actual.dtype, i,
                         ks_load(&actual, ks_offset_of(&actual, i)),
                         ks_load(&expected, ks_offset_of(&expected, i)));
  }
  add_comparison(total, &own);
}

// Whether each `run` elements, counted from the first, are one aligned vector in memory.
static __device__ bool has_vectors(const ks_view *view, ks_i64 run) {
  const int last = view->rank - 1;
  bool are_aligned = last >= 0 && view->strides[last] == 1 && view->address % sizeof(uint4) == 0;
  for (int d = 0; d < last; d++)
    are_aligned = are_aligned && view->strides[d] % run == 0 && view->shape[last] % run == 0;
  return are_aligned;
}

static __device__ uint4 vector_of(ks_u64 bits, int size) {
  for (int width = 8 * size; width < 64; width *= 2) bits |= bits << width;
  const unsigned low = (unsigned)bits, high = (unsigned)(bits >> 32);
  return {low, high, low, high};
}

static __device__ void review_element(ks_comparison *own, const ks_output *output, ks_i64 index,
                                      ks_i64 offset, bool resets) {
  const ks_view *live = &output->live;
  if (own)
    ks_compare_element(own, &output->tolerance, live->dtype, index, ks_load(live, offset),
                       ks_load_from(output->expected, live->dtype, offset));
  if (!resets) return;
  ks_store(live, offset,
           output->pristine ? ks_load_from(output->pristine, live->dtype, offset)
                            : output->tolerance.poison);
}

// Compares an output unless `total` is null, and resets it if asked, in one pass. The pass goes
// backwards, since what a kernel wrote last is the most likely to be in L2 still.
extern "C" __global__ void ks_review_output(ks_comparison *total,
                                            const __grid_constant__ ks_output output, bool resets) {
  ks_comparison own = {};
  const ks_view *live = &output.live;
  const int size = ks_size_of(live->dtype);
  const ks_i64 run = (ks_i64)sizeof(uint4) / size;
  const ks_i64 vectors = has_vectors(live, run) ? live->count / run : 0;
  const uint4 poison = vector_of(output.tolerance.poison, size);
  EACH(v, vectors) {
    const ks_i64 first = (vectors - 1 - v) * run;
    const ks_i64 offset = ks_offset_of(live, first);
    const ks_u64 byte = (ks_u64)(offset * size);
    uint4 *actual = (uint4 *)(live->address + byte);
    if (total && !same_vector(*actual, __ldcs((const uint4 *)(output.expected + byte))))
      for (ks_i64 i = 0; i < run; i++) review_element(&own, &output, first + i, offset + i, false);
    if (resets) *actual = output.pristine ? *(const uint4 *)(output.pristine + byte) : poison;
  }
  EACH(rest, live->count - vectors * run) {
    const ks_i64 index = vectors * run + rest;
    review_element(total ? &own : nullptr, &output, index, ks_offset_of(live, index), resets);
  }
  add_comparison(total, &own);
}

extern "C" __global__ void ks_sketch_views(ks_sketch *total, const __grid_constant__ ks_view actual,
                                           const __grid_constant__ ks_view expected,
                                           const ks_tolerance tolerance) {
  ks_sketch own = {};
  EACH(i, actual.count) {
    ks_sketch_element(&own, &tolerance, actual.dtype, i, ks_load(&actual, ks_offset_of(&actual, i)),
                      ks_load(&expected, ks_offset_of(&expected, i)));
  }
  for (int i = 0; i < KS_SKETCH_SUMS; i++)
    if (own.sums[i] != 0) atomicAdd(&total->sums[i], own.sums[i]);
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

// Sets regions of `memory` to one byte, or to what `source` holds there. Each region is two
// offsets, where it starts and ends, and the end is a multiple of 16.
extern "C" __global__ void ks_fill_regions(unsigned char *memory, const ks_i64 *regions,
                                           ks_i64 count, const unsigned char *source,
                                           unsigned char byte) {
  const ks_i64 size = sizeof(uint4);
  const uint4 vector = vector_of(byte, 1);
  for (ks_i64 r = 0; r < count; r++) {
    const ks_i64 start = regions[2 * r], end = regions[2 * r + 1];
    const ks_i64 first = (start + size - 1) / size;
    EACH(i, first * size - start) memory[start + i] = source ? source[start + i] : byte;
    EACH(i, end / size - first) {
      ((uint4 *)memory)[first + i] = source ? ((const uint4 *)source)[first + i] : vector;
    }
  }
}

extern "C" __global__ void ks_spoil_shared(unsigned word, int count) {
  extern __shared__ unsigned all_shared[];
  volatile unsigned *words = all_shared;
  for (int i = threadIdx.x; i < count; i += blockDim.x) words[i] = word;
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

// Holds its stream until the host has queued the work behind it. It gives up in the end, so a
// launch that waits for the GPU to go idle cannot deadlock.
extern "C" __global__ void ks_hold(const volatile ks_u64 *released, ks_u64 ticket,
                                   ks_u64 patience_ns) {
  const ks_u64 start = nanoseconds();
  while (*released < ticket && nanoseconds() - start < patience_ns) {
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
