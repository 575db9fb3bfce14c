// The little linear algebra that gp.c needs, on n x n matrices stored by rows.
#ifndef KS_MATRIX_H
#define KS_MATRIX_H

#include <stddef.h>

double ks_dot(const double *a, const double *b, size_t n);
// Replaces the lower triangle of a positive definite matrix with its Cholesky factor.
void ks_cholesky(double *matrix, size_t n);
void ks_solve_lower(const double *lower, size_t n, const double *given, double *solution);
// Writes the transpose of the inverse, into zeroed memory.
void ks_invert_lower(const double *lower, size_t n, double *transposed);

#endif
