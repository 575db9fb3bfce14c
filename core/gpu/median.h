// The median of samples, and how well it is known.
#ifndef KS_MEDIAN_H
#define KS_MEDIAN_H

typedef struct {
  double value, low, high;
} ks_median;

// Sorts the samples. The interval is the 95% one from order statistics, which assumes no
// distribution; with fewer than nine samples it is their whole range.
ks_median ks_median_of(double *samples, int count);

#endif
