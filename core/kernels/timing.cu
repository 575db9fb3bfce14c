// The kernels that set the scene for a timed launch.
#include "elements.h"
#include "grid.h"

#ifdef __CUDACC_RTC__
static __device__ ks_u64 nanoseconds() {
  ks_u64 now;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
  return now;
}
#endif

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

// Returns the bits that it has seen.
static __device__ unsigned touch_slice(const ks_touch *touch, ks_i64 slice) {
  uint4 *vectors = (uint4 *)touch->address;
  const ks_i64 start = slice * touch->vectors_per_slice;
  const ks_i64 whole_end = start + touch->vectors_per_slice;
  const ks_i64 end = whole_end < touch->vectors ? whole_end : touch->vectors;
  unsigned seen = 0;
  for (ks_i64 i = start + threadIdx.x; i < end; i += blockDim.x) {
    uint4 v = {};
    if (touch->kind != KS_WRITE_ZEROS) v = vectors[i];
    if (touch->kind != KS_READ) __stcg(vectors + i, v);
    seen |= v.x | v.y | v.z | v.w;
  }
  return seen;
}

// Nothing reads it. A rare store to it keeps the loads from being optimised away.
__device__ unsigned ks_unread;

// Reads and writes memory in the order that earlier kernels did, and changes none of it.
extern "C" __global__ void ks_replay_traffic(const __grid_constant__ ks_traffic traffic) {
  unsigned seen = 0;
  for (ks_i64 slice = blockIdx.x; slice < traffic.slices; slice += gridDim.x) {
    for (int t = 0; t < traffic.count; t++) {
      const ks_touch *touch = &traffic.touches[t];
      if (slice >= touch->first_slice && slice < touch->end_slice)
        seen |= touch_slice(touch, slice - touch->first_slice);
    }
  }
  if (seen == 0x5a5a5a5aU) ks_unread = seen;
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
