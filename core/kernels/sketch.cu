// The kernel that describes how two views differ.
#include "elements.h"
#include "grid.h"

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
