#include "gp.h"

#include <math.h>
#include <stdlib.h>

#include "matrix.h"

enum { LEARNING_STEPS = 8, BLOCK = 32 };
static const double FIRST_STEP = 0.25;
static const double CONSTANT = 1;  // the variance of the unknown mean
static const double JITTER = 1e-4; // keeps the covariance far from singular
static const float TINY = 1e-9F;

static const float *point(const ks_gp *gp, int index) {
  return gp->points + (size_t)index * (size_t)gp->features;
}

static void read_weights(const ks_gp *gp, float *weights) {
  for (int f = 0; f < gp->features; f++) weights[f] = (float)exp(gp->theta[f]);
}

static double noise_of(const ks_gp *gp) {
  return exp(gp->theta[gp->features]) + JITTER;
}

// Capped, so that a feature whose values are whole numbers only tells same from different.
static float gap(float x, float y) {
  const float squared = (x - y) * (x - y);
  return squared < 1 ? squared : 1;
}

// Weighted and squared.
static float distance(const ks_gp *gp, const float *weights, int a, int b) {
  const float *x = point(gp, a), *y = point(gp, b);
  float sum = 0;
  for (int f = 0; f < gp->features; f++) sum += weights[f] * gap(x[f], y[f]);
  return sum;
}

static float covariance_at(float squared) {
  const float r = sqrtf(5 * squared);
  return (1 + r + r * r / 3) * expf(-r) + (float)CONSTANT;
}

// Of the covariance, by the squared distance.
static double slope_at(double squared) {
  const double r = sqrt(5 * squared);
  return -5.0 / 6 * (1 + r) * exp(-r);
}

// The Cholesky factor of the observations' covariance, and their values divided by it. `lower` owns
// the memory of all three arrays.
typedef struct {
  double *lower, *whitened;
  double scale; // the most likely variance of the signal
  float *weights;
} factored;

static bool factor(const ks_gp *gp, const ks_observed *seen, factored *out) {
  const size_t n = (size_t)seen->count;
  out->lower = calloc(n * n + n + (size_t)gp->features, sizeof(double));
  if (!out->lower) return false;
  out->whitened = out->lower + n * n;
  out->weights = (void *)(out->whitened + n);
  read_weights(gp, out->weights);
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j <= i; j++)
      out->lower[i * n + j] =
          covariance_at(distance(gp, out->weights, seen->points[i], seen->points[j]));
    out->lower[i * n + i] += noise_of(gp);
  }
  ks_cholesky(out->lower, n);
  ks_solve_lower(out->lower, n, seen->values, out->whitened);
  out->scale = ks_dot(out->whitened, out->whitened, n) / (double)n + TINY;
  return true;
}

// Of the log of the marginal likelihood times a normal prior, by theta.
static bool find_gradient(const ks_gp *gp, const ks_observed *seen, double *gradient) {
  const size_t n = (size_t)seen->count;
  factored k;
  if (!factor(gp, seen, &k)) return false;
  double *inverse = calloc(n * n + n, sizeof(double)); // of the factor, and transposed
  if (!inverse) return free(k.lower), false;
  double *alpha = inverse + n * n;
  ks_invert_lower(k.lower, n, inverse);
  for (size_t i = 0; i < n; i++) alpha[i] = ks_dot(inverse + i * n, k.whitened, n);
  for (int f = 0; f <= gp->features; f++) gradient[f] = gp->prior[f] - gp->theta[f];
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j <= i; j++) {
      const double misfit =
          alpha[i] * alpha[j] / k.scale - ks_dot(inverse + i * n + i, inverse + j * n + i, n - i);
      if (i == j) gradient[gp->features] += misfit * noise_of(gp) / 2;
      const int a = seen->points[i], b = seen->points[j];
      const double pull = misfit * slope_at(distance(gp, k.weights, a, b));
      const float *x = point(gp, a), *y = point(gp, b);
      for (int f = 0; f < gp->features; f++) gradient[f] += pull * k.weights[f] * gap(x[f], y[f]);
    }
  }
  free(inverse);
  free(k.lower);
  return true;
}

// Rprop: it goes by the gradient's signs alone, so it needs no line search.
bool ks_gp_learn(const ks_gp *gp, const ks_observed *observed) {
  const size_t count = (size_t)gp->features + 1;
  double *step = calloc(3 * count, sizeof *step);
  if (!step) return false;
  double *before = step + count;
  double *gradient = before + count;
  for (int f = 0; f <= gp->features; f++) step[f] = FIRST_STEP;
  for (int i = 0; i < LEARNING_STEPS; i++) {
    if (!find_gradient(gp, observed, gradient)) return free(step), false;
    for (int f = 0; f <= gp->features; f++) {
      const double agreement = gradient[f] * before[f];
      step[f] *= agreement > 0 ? 1.2 : agreement < 0 ? 0.5 : 1;
      gp->theta[f] += copysign(step[f], gradient[f]);
      before[f] = gradient[f];
    }
  }
  free(step);
  return true;
}

// What is believed of BLOCK candidates. `rows` has their covariance with each observation and each
// earlier choice, divided by the factor. Floats, side by side, so that the loops are vectorized.
typedef struct {
  float mean[BLOCK], variance[BLOCK];
  float (*features)[BLOCK], (*rows)[BLOCK];
} belief;

typedef struct {
  const ks_gp *gp;
  factored k;
  const int *candidates;
  int count;
  belief *blocks;
} choosing;

// Fills a block's next row, given the factor's row for the point that it is about.
static void condition(const choosing *c, int block, int on, const float *factor_row, size_t row,
                      float diagonal) {
  belief *b = &c->blocks[block];
  float values[BLOCK] = {0};
  for (int f = 0; f < c->gp->features; f++) {
    const float weight = c->k.weights[f], x = point(c->gp, on)[f];
    for (int i = 0; i < BLOCK; i++) values[i] += weight * gap(b->features[f][i], x);
  }
  for (int i = 0; i < BLOCK; i++) values[i] = covariance_at(values[i]);
  for (size_t r = 0; r < row; r++)
    for (int i = 0; i < BLOCK; i++) values[i] -= factor_row[r] * b->rows[r][i];
  for (int i = 0; i < BLOCK; i++) {
    b->rows[row][i] = values[i] / diagonal;
    b->variance[i] -= b->rows[row][i] * b->rows[row][i];
  }
}

static void predict(const choosing *c, int block, const ks_observed *seen, const float *lower) {
  const size_t n = (size_t)seen->count;
  belief *b = &c->blocks[block];
  for (int i = 0; i < BLOCK && block * BLOCK + i < c->count; i++) {
    const float *x = point(c->gp, c->candidates[block * BLOCK + i]);
    for (int f = 0; f < c->gp->features; f++) b->features[f][i] = x[f];
    b->variance[i] = covariance_at(0);
  }
  for (size_t r = 0; r < n; r++) {
    condition(c, block, seen->points[r], lower + r * n, r, lower[r * n + r]);
    for (int i = 0; i < BLOCK; i++) b->mean[i] += b->rows[r][i] * (float)c->k.whitened[r];
  }
}

static ks_choice most_promising(const choosing *c, const bool *taken, double best) {
  ks_choice chosen = {0, -INFINITY};
  for (int i = 0; i < c->count; i++) {
    const belief *b = &c->blocks[i / BLOCK];
    const double spread = sqrt(fmaxf(b->variance[i % BLOCK], TINY) * c->k.scale);
    const double z = (b->mean[i % BLOCK] - best) / spread;
    const double gain = spread * (z * erfc(-z / M_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
    if (!taken[i] && !(gain <= chosen.gain)) chosen = (ks_choice){i, gain};
  }
  return chosen;
}

// Each choice is taken to turn out as predicted: means stay, and variances shrink around it.
static void choose_each(const choosing *c, const ks_observed *seen, int wanted, float *scratch,
                        bool *taken, ks_choice *chosen) {
  const size_t n = (size_t)seen->count;
  const int blocks = (c->count + BLOCK - 1) / BLOCK;
  double best = -INFINITY;
  for (size_t i = 0; i < n; i++) best = fmax(best, seen->values[i]);
  for (size_t i = 0; i < n * n; i++) scratch[i] = (float)c->k.lower[i];
  for (int block = 0; block < blocks; block++) predict(c, block, seen, scratch);
  for (size_t made = 0; made < (size_t)wanted; made++) {
    chosen[made] = most_promising(c, taken, best);
    const int i = chosen[made].point;
    const belief *b = &c->blocks[i / BLOCK];
    taken[i] = true;
    chosen[made].point = c->candidates[i];
    best = fmax(best, b->mean[i % BLOCK]);
    const float diagonal = sqrtf(fmaxf(b->variance[i % BLOCK], 0) + (float)noise_of(c->gp));
    for (size_t r = 0; r < n + made; r++) scratch[r] = b->rows[r][i % BLOCK];
    for (int block = 0; block < blocks; block++)
      condition(c, block, chosen[made].point, scratch, n + made, diagonal);
  }
}

bool ks_gp_choose(const ks_gp *gp, const ks_observed *observed, const int *candidates, int count,
                  ks_choice *chosen, int wanted) {
  const size_t n = (size_t)observed->count, rows = n + (size_t)wanted;
  const size_t blocks = (size_t)(count + BLOCK - 1) / BLOCK;
  choosing c = {gp, {0}, candidates, count, calloc(blocks, sizeof(belief))};
  const size_t each = (size_t)gp->features + rows;
  float(*memory)[BLOCK] = calloc(blocks * each, sizeof *memory);
  float *scratch = malloc((n * n + rows) * sizeof *scratch);
  bool *taken = calloc((size_t)count, sizeof *taken);
  const bool ready = c.blocks && memory && scratch && taken && factor(gp, observed, &c.k);
  for (size_t b = 0; ready && b < blocks; b++) {
    c.blocks[b].features = memory + b * each;
    c.blocks[b].rows = c.blocks[b].features + gp->features;
  }
  if (ready) choose_each(&c, observed, wanted, scratch, taken, chosen);
  free(c.k.lower);
  free(c.blocks);
  free(memory);
  free(scratch);
  free(taken);
  return ready;
}
