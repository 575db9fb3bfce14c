// The kernels that fill and copy memory.
#include "elements.h"
#include "grid.h"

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
