// The kernel that compares two views.
#include "elements.h"
#include "grid.h"

static __device__ bool is_vectorized(const ks_view *view) {
  return view->rank == 1 && view->strides[0] == 1 && view->address % sizeof(uint4) == 0;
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
