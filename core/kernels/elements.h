// Element types, strided views and seeded values. Compiled as C for the host and as CUDA C++ for
// the GPU, so that a fill gives the same bits on both.
#ifndef KS_ELEMENTS_H
#define KS_ELEMENTS_H

#ifdef __CUDACC_RTC__
#define KS_INLINE static __device__ inline
#else
#include <math.h>
#include <stdbool.h>
#include <string.h>
#define KS_INLINE static inline
#endif

typedef unsigned long long ks_u64;
typedef long long ks_i64;

enum { KS_MAX_RANK = 12 };

typedef enum {
  KS_F64,
  KS_F32,
  KS_F16,
  KS_BF16,
  KS_F8E4M3,
  KS_F8E5M2,
  KS_I64,
  KS_I32,
  KS_I16,
  KS_I8,
  KS_U64,
  KS_U32,
  KS_U16,
  KS_U8,
  KS_BOOL,
} ks_dtype;

// Strides count elements and are never negative.
typedef struct {
  ks_u64 address;
  ks_i64 count;
  ks_i64 shape[KS_MAX_RANK];
  ks_i64 strides[KS_MAX_RANK];
  int rank;
  ks_dtype dtype;
} ks_view;

typedef enum {
  KS_FILL_BITS,
  KS_FILL_REALS,
  KS_FILL_INTEGERS,
  KS_FILL_CYCLE,
  KS_FILL_QUANTILES,
} ks_fill_kind;

enum { KS_MAX_QUANTILES = 16 };

typedef struct {
  ks_fill_kind kind;
  ks_u64 bits;                  // the constant, or the lowest integer
  ks_u64 span;                  // how many integers; 0 is all of them
  double low, high;             // reals
  ks_u64 step, period, divisor; // a cycle: (offset * step % period) / divisor % span
  // Quantiles: each value has that share of the elements below it. The shares rise from 0 to 1.
  double shares[KS_MAX_QUANTILES], values[KS_MAX_QUANTILES];
  int quantiles;
  ks_u64 seed;
  ks_i64 origin; // where the view starts in its storage, so that overlapping views agree
} ks_fill;

typedef struct {
  double rtol, atol;
  ks_u64 poison;
  bool poisoned; // whether an element equal to `poison` was never written
} ks_tolerance;

typedef struct {
  ks_u64 mismatches, unwritten;
  ks_u64 first_inverted; // ~index, so that zeroed memory means "none" and a maximum finds it
} ks_comparison;

// A buffer that a kernel writes. The addresses are of copies with the same layout.
typedef struct {
  ks_view live;
  ks_u64 expected; // 0 if it is never compared
  ks_u64 pristine; // what it holds before a launch; 0 for the tolerance's poison
  ks_u64 allowed;  // mismatches
  ks_tolerance tolerance;
} ks_output;

// How a buffer differs from the expected one, in a few numbers: each is a sum of the wrong
// elements' errors, with its own random signs. Buffers that are wrong in the same way have like
// sums.
enum { KS_SKETCH_SUMS = 16 };
typedef struct {
  double sums[KS_SKETCH_SUMS];
} ks_sketch;

typedef struct {
  ks_u64 poisoned, nonfinite, nonzero;
  ks_u64 exponents;          // the sum of ilogb over the nonzero, in two's complement
  ks_u64 any_set, any_clear; // disjoint exactly when all elements have the same bits
  ks_u64 digest;             // a sum of hashes of each element's place and bits
} ks_summary;

typedef enum { KS_READ, KS_REWRITE, KS_WRITE_ZEROS } ks_touch_kind;

// Memory that is swept once, 16 bytes to a vector. Time is counted in slices, and touches with the
// same slices go side by side, as the arguments of one kernel do.
typedef struct {
  ks_u64 address;
  ks_i64 vectors, vectors_per_slice;
  int first_slice, end_slice;
  ks_touch_kind kind;
} ks_touch;

enum { KS_MAX_TOUCHES = 48 };
typedef struct {
  ks_touch touches[KS_MAX_TOUCHES];
  int count, slices;
} ks_traffic;

KS_INLINE bool ks_is_float(ks_dtype dtype) {
  return dtype <= KS_F8E5M2;
}

KS_INLINE bool ks_is_signed(ks_dtype dtype) {
  return dtype >= KS_I64 && dtype <= KS_I8;
}

KS_INLINE int ks_size_of(ks_dtype dtype) {
  if (dtype == KS_F64 || dtype == KS_I64 || dtype == KS_U64) return 8;
  if (dtype == KS_F32 || dtype == KS_I32 || dtype == KS_U32) return 4;
  if (dtype == KS_F16 || dtype == KS_BF16 || dtype == KS_I16 || dtype == KS_U16) return 2;
  return 1;
}

// The offset, in elements, of the view's index-th element in row-major order.
KS_INLINE ks_i64 ks_offset_of(const ks_view *view, ks_i64 index) {
  ks_i64 offset = 0;
  for (int d = view->rank - 1; d > 0; d--) {
    offset += index % view->shape[d] * view->strides[d];
    index /= view->shape[d];
  }
  return view->rank ? offset + index * view->strides[0] : 0;
}

KS_INLINE ks_u64 ks_load_from(ks_u64 address, ks_dtype dtype, ks_i64 offset) {
  switch (ks_size_of(dtype)) {
  case 8: return ((const ks_u64 *)address)[offset];
  case 4: return ((const unsigned *)address)[offset];
  case 2: return ((const unsigned short *)address)[offset];
  default: return ((const unsigned char *)address)[offset];
  }
}

KS_INLINE ks_u64 ks_load(const ks_view *view, ks_i64 offset) {
  return ks_load_from(view->address, view->dtype, offset);
}

KS_INLINE void ks_store(const ks_view *view, ks_i64 offset, ks_u64 bits) {
  switch (ks_size_of(view->dtype)) {
  case 8: ((ks_u64 *)view->address)[offset] = bits; break;
  case 4: ((unsigned *)view->address)[offset] = (unsigned)bits; break;
  case 2: ((unsigned short *)view->address)[offset] = (unsigned short)bits; break;
  default: ((unsigned char *)view->address)[offset] = (unsigned char)bits;
  }
}

KS_INLINE double ks_double_of(ks_u64 bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// A float narrower than f64. e4m3 has no infinities, and only its largest magnitude is NaN.
typedef struct {
  int fraction_bits, bias;
  ks_u64 sign, first_nonfinite;
} ks_format;

KS_INLINE ks_format ks_format_of(ks_dtype dtype) {
  const int width = 8 * ks_size_of(dtype);
  const int exponent_bits = dtype == KS_F32 || dtype == KS_BF16 ? 8 : dtype == KS_F8E4M3 ? 4 : 5;
  ks_format format;
  format.fraction_bits = width - 1 - exponent_bits;
  format.bias = (1 << (exponent_bits - 1)) - 1;
  format.sign = 1ULL << (width - 1);
  format.first_nonfinite = format.sign - (dtype == KS_F8E4M3 ? 1 : 1ULL << format.fraction_bits);
  return format;
}

KS_INLINE ks_i64 ks_decode_integer(ks_dtype dtype, ks_u64 bits) {
  const ks_u64 sign = ks_is_signed(dtype) ? 1ULL << (8 * ks_size_of(dtype) - 1) : 0;
  return (ks_i64)((bits ^ sign) - sign);
}

KS_INLINE double ks_decode(ks_dtype dtype, ks_u64 bits) {
  if (dtype == KS_F64) return ks_double_of(bits);
  if (ks_is_signed(dtype)) return (double)ks_decode_integer(dtype, bits);
  if (!ks_is_float(dtype)) return (double)bits;
  const ks_format format = ks_format_of(dtype);
  const ks_u64 magnitude = bits & (format.sign - 1), one = 1ULL << format.fraction_bits;
  double value;
  if (magnitude >= format.first_nonfinite) {
    value = ks_double_of(magnitude & (one - 1) ? 0x7ff8ULL << 48 : 0x7ff0ULL << 48);
  } else {
    const int exponent = (int)(magnitude >> format.fraction_bits);
    const ks_u64 digits = (magnitude & (one - 1)) + (exponent ? one : 0);
    value = ldexp((double)digits, (exponent ? exponent : 1) - format.bias - format.fraction_bits);
  }
  return bits & format.sign ? -value : value;
}

// Rounds to nearest, ties to even. Floats only.
KS_INLINE ks_u64 ks_encode(ks_dtype dtype, double value) {
  ks_u64 bits;
  memcpy(&bits, &value, sizeof bits);
  if (dtype == KS_F64) return bits;
  const ks_format format = ks_format_of(dtype);
  if (isnan(value)) return format.sign - 1;
  const ks_u64 sign = bits >> 63 ? format.sign : 0;
  if (isinf(value)) return sign | format.first_nonfinite;
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
  if (exponent < 1 - format.bias) exponent = 1 - format.bias;
  // The leading digit, or a carry out of the rounding, adds itself to the exponent field.
  const ks_u64 digits = (ks_u64)rint(ldexp(fabs(value), format.fraction_bits - exponent));
  const ks_u64 magnitude = ((ks_u64)(exponent + format.bias - 1) << format.fraction_bits) + digits;
  return sign | (magnitude < format.first_nonfinite ? magnitude : format.first_nonfinite);
}

// SplitMix64's output function.
KS_INLINE ks_u64 ks_mix(ks_u64 x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
  return x ^ x >> 31;
}

// The value that has this share of the elements below it. It is uniform between two quantiles.
KS_INLINE double ks_quantile(const ks_fill *fill, double share) {
  int upper = 1;
  while (upper < fill->quantiles - 1 && fill->shares[upper] <= share) upper++;
  const double start = fill->shares[upper - 1], low = fill->values[upper - 1];
  const double way = (share - start) / (fill->shares[upper] - start);
  return fma(way, fill->values[upper] - low, low);
}

// A value depends on its place in storage alone, so stride-0 views are filled without a race.
KS_INLINE ks_u64 ks_fill_value(const ks_fill *fill, ks_dtype dtype, ks_i64 offset) {
  if (fill->kind == KS_FILL_BITS) return fill->bits;
  if (fill->kind == KS_FILL_CYCLE)
    return (ks_u64)offset % fill->period * fill->step % fill->period / fill->divisor % fill->span;
  const ks_u64 place = (ks_u64)(fill->origin + offset) + 1;
  const ks_u64 random = ks_mix(ks_mix(fill->seed) + place * 0x9e3779b97f4a7c15ULL);
  if (fill->kind == KS_FILL_INTEGERS)
    return fill->bits + (fill->span ? random % fill->span : random);
  const double unit = (double)(random >> 11) / 9007199254740992.0;
  if (fill->kind == KS_FILL_QUANTILES) return ks_encode(dtype, ks_quantile(fill, unit));
  const ks_u64 bits = ks_encode(dtype, fma(unit, fill->high - fill->low, fill->low));
  const ks_u64 magnitude = bits & ((1ULL << (8 * ks_size_of(dtype) - 1)) - 1);
  return magnitude ? bits : bits | 1; // never zero, which hides mistakes and draws less power
}

// Adds one pair of elements to a comparison.
KS_INLINE void ks_compare_element(ks_comparison *total, const ks_tolerance *tolerance,
                                  ks_dtype dtype, ks_i64 index, ks_u64 actual, ks_u64 expected) {
  if (actual == expected) return;
  if (tolerance->poisoned && actual == tolerance->poison) {
    total->unwritten++;
  } else {
    const double a = ks_decode(dtype, actual), e = ks_decode(dtype, expected);
    const bool exact = !ks_is_float(dtype) && tolerance->rtol == 0 && tolerance->atol == 0;
    const bool stray = tolerance->poisoned && expected == tolerance->poison;
    const bool close = isfinite(e) ? fabs(a - e) <= tolerance->atol + tolerance->rtol * fabs(e)
                                   : a == e || (isnan(a) && isnan(e) && !stray);
    if (close && !exact) return;
    total->mismatches++;
  }
  if (~(ks_u64)index > total->first_inverted) total->first_inverted = ~(ks_u64)index;
}

// Adds one pair of elements to a sketch. An error is relative, so that no element outweighs the
// rest.
KS_INLINE void ks_sketch_element(ks_sketch *total, const ks_tolerance *tolerance, ks_dtype dtype,
                                 ks_i64 index, ks_u64 actual, ks_u64 expected) {
  ks_comparison own = {0, 0, 0};
  ks_compare_element(&own, tolerance, dtype, index, actual, expected);
  if (!own.mismatches) return;
  const double a = ks_decode(dtype, actual), e = ks_decode(dtype, expected);
  const double relative = (a - e) / (fabs(a) + fabs(e) + tolerance->atol);
  const double error = isfinite(relative) ? relative : 1;
  const ks_u64 signs = ks_mix((ks_u64)index + 1);
  for (int i = 0; i < KS_SKETCH_SUMS; i++) total->sums[i] += signs >> i & 1 ? error : -error;
}

// Whether it is a float narrower than f64 that is finite, and neither zero nor subnormal. The bits
// of such a number give its exponent, far more quickly than its value would.
KS_INLINE bool ks_has_plain_exponent(ks_dtype dtype, ks_u64 bits, int *exponent) {
  if (dtype == KS_F64 || !ks_is_float(dtype)) return false;
  const ks_format format = ks_format_of(dtype);
  const unsigned magnitude = (unsigned)(bits & (format.sign - 1));
  const int biased = (int)(magnitude >> format.fraction_bits);
  *exponent = biased - format.bias;
  return biased > 0 && magnitude < format.first_nonfinite;
}

// Adds one element to a summary.
KS_INLINE void ks_summarize_element(ks_summary *total, const ks_tolerance *tolerance,
                                    ks_dtype dtype, ks_i64 index, ks_u64 bits) {
  total->digest += ks_mix(ks_mix((ks_u64)index + 1) ^ bits);
  if (tolerance->poisoned && bits == tolerance->poison) {
    total->poisoned++;
    return;
  }
  int exponent = 0;
  if (ks_has_plain_exponent(dtype, bits, &exponent)) {
    total->any_set |= bits;
    total->any_clear |= ~bits;
    total->nonzero++;
    total->exponents += (ks_u64)(ks_i64)exponent;
    return;
  }
  const double value = ks_decode(dtype, bits);
  total->any_set |= value == 0 ? 0 : bits; // both zeros are one value
  total->any_clear |= value == 0 ? ~0ULL : ~bits;
  if (!isfinite(value)) {
    total->nonfinite++;
  } else if (value != 0) {
    total->nonzero++;
    total->exponents += (ks_u64)(ks_i64)ilogb(value);
  }
}

#endif
