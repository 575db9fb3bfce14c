// kscript's own kernels and the tests', compiled for the CPU.
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

#include "standin.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): these are CUDA's names.
#define __global__
#define __device__
#define __constant__ static
#define __grid_constant__
#define __shared__
template <typename T> static T __ldcs(const T *p) {
  return *p;
}
template <typename T> static void __stcg(T *p, T value) {
  *p = value;
}
static void __syncthreads() {}
static void __trap() {
  throw Trap{};
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

using Word = unsigned long long;
struct uint4 {
  unsigned x, y, z, w;
};
static const struct { int x; } blockIdx{0}, threadIdx{0}, blockDim{1}, gridDim{1};
template <typename T> static T atomicAdd(T *p, T v) {
  return std::exchange(*p, *p + v);
}
static Word atomicOr(Word *p, Word v) {
  return std::exchange(*p, *p | v);
}
static Word atomicMax(Word *p, Word v) {
  return std::exchange(*p, *p > v ? *p : v);
}
static long long clock64() {
  return (long long)nanoseconds();
}

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../../core/kernels/compare.cu"
#include "../../core/kernels/fill.cu"
#include "../../core/kernels/review.cu"
#include "../../core/kernels/roofline.cu"
#include "../../core/kernels/sketch.cu"
#include "../../core/kernels/summarize.cu"
#include "../../core/kernels/timing.cu"
#include "../../examples/scale/scale.cu"
#include "../modules/cases.cu"
// NOLINTEND(bugprone-suspicious-include)

// One SM's shared memory, which those kernels declare. It lasts from launch to launch.
unsigned all_shared[16384];

// NOLINTBEGIN(bugprone-sizeof-expression): the sizes of pointers are what is wanted.
template <typename T> static T argument(void *bytes) {
  T value;
  memcpy(&value, bytes, sizeof(T));
  return value;
}

template <typename... P, size_t... I>
static void call(void (*kernel)(P...), void **values, std::index_sequence<I...>) {
  kernel(argument<P>(values[I])...);
}

template <typename... P> static Kernel wrap(const char *name, void (*kernel)(P...)) {
  return {name, {sizeof(P)...}, [=](void **values) {
            call(kernel, values, std::index_sequence_for<P...>{});
          }};
}

// NOLINTEND(bugprone-sizeof-expression)

// Launches run as they are queued, so there is never anything to hold back.
static void hold(const Word *, Word, Word) {}

const Kernel *find_kernel(const std::string &name) {
#define ENTRY(kernel)                                                                              \
  { #kernel, wrap(#kernel, kernel) }
  static const std::map<std::string, Kernel> kernels = {
      ENTRY(ks_fill_view),
      ENTRY(ks_copy_view),
      ENTRY(ks_compare_views),
      ENTRY(ks_summarize_view),
      ENTRY(ks_sketch_views),
      ENTRY(ks_review_output),
      ENTRY(ks_fill_regions),
      ENTRY(ks_spoil_shared),
      ENTRY(ks_flush),
      ENTRY(ks_replay_traffic),
      ENTRY(ks_read_clock),
      {"ks_hold", wrap("ks_hold", hold)},
      ENTRY(ks_stream_1),
      ENTRY(ks_stream_2),
      ENTRY(ks_stream_4),
      ENTRY(ks_multiply_f32),
      ENTRY(pause_for),
      ENTRY(twice),
      ENTRY(double_in_place),
      ENTRY(count),
      ENTRY(gather),
      ENTRY(copy_matrix),
      ENTRY(distance),
      ENTRY(sum_rows),
      ENTRY(root),
      ENTRY(scaled),
      ENTRY(every_byte),
      ENTRY(fickle),
      ENTRY(overread),
      ENTRY(stale),
      ENTRY(write_far),
      ENTRY(inexact),
      ENTRY(read_move),
      ENTRY(move_on),
      ENTRY(scale),
      ENTRY(add_rows),
  };
  const auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : &found->second;
}

bool find_variable(const std::string &name, void **address, size_t *size) {
  *address = factors;
  *size = sizeof factors;
  return name == "factors";
}

void clear_variables() {
  memset(factors, 0, sizeof factors);
  launches = 0;
}
