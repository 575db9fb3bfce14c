// The kernel that describes what a view holds.
#include "elements.h"
#include "grid.h"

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
