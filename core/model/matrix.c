#include "matrix.h"

#include <math.h>

static const double LEAST_PIVOT = 1e-6; // for a matrix that rounding has left short of definite

// Four sums, since one would wait for each addition in turn.
double ks_dot(const double *a, const double *b, size_t n) {
  double sums[4] = {0};
  size_t i = 0;
  for (; i + 4 <= n; i += 4)
    for (size_t k = 0; k < 4; k++) sums[k] += a[i + k] * b[i + k];
  for (; i < n; i++) sums[0] += a[i] * b[i];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

void ks_cholesky(double *matrix, size_t n) {
  for (size_t i = 0; i < n; i++) {
    double *row = matrix + i * n;
    for (size_t j = 0; j < i; j++)
      row[j] = (row[j] - ks_dot(row, matrix + j * n, j)) / matrix[j * n + j];
    row[i] = sqrt(fmax(row[i] - ks_dot(row, row, i), LEAST_PIVOT));
  }
}

void ks_solve_lower(const double *lower, size_t n, const double *given, double *solution) {
  for (size_t i = 0; i < n; i++)
    solution[i] = (given[i] - ks_dot(lower + i * n, solution, i)) / lower[i * n + i];
}

void ks_invert_lower(const double *lower, size_t n, double *transposed) {
  for (size_t j = 0; j < n; j++) {
    double *column = transposed + j * n;
    for (size_t i = j; i < n; i++)
      column[i] = ((i == j) - ks_dot(lower + i * n + j, column + j, i - j)) / lower[i * n + i];
  }
}
