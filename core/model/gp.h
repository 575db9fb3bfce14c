// A Gaussian process over a fixed set of points, for choosing which to measure next. Its kernel is
// Matern 5/2 with a weight for each feature, plus a constant.
#ifndef KS_GP_H
#define KS_GP_H

#include <stdbool.h>

enum { KS_GP_MAX_OBSERVED = 1000 };

typedef struct {
  int features;
  const float *points; // a row of features for each point
  // Logarithms of each feature's weight, then of the noise: as they are, and as they were expected.
  double *theta;
  const double *prior;
} ks_gp;

typedef struct {
  int count;
  const int *points;
  const double *values; // higher is better; with mean 0 and variance 1
  double unit;          // what 1 was before they were scaled so
} ks_observed;

typedef struct {
  int point;
  double gain; // the improvement expected of it
} ks_choice;

// These fail only for want of memory.
// Moves theta towards what best explains the observations.
bool ks_gp_learn(const ks_gp *gp, const ks_observed *observed);
// Finds the `wanted` candidates with the most expected improvement. Each choice takes the earlier
// ones as made, so that a batch spreads out.
bool ks_gp_choose(const ks_gp *gp, const ks_observed *observed, const int *candidates, int count,
                  ks_choice *chosen, int wanted);

#endif
