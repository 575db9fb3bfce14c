#include "median.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

ks_median ks_median_of(double *samples, int count) {
  qsort(samples, (size_t)count, sizeof *samples, ascending);
  // The number of samples below the true median is binomial; this is its normal approximation.
  const int outside = (int)fmax(0, floor((count - 1.96 * sqrt(count) - 1) / 2));
  return (ks_median){(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[outside],
                     samples[count - 1 - outside]};
}
