// Kernels for the tests. They work with any grid, so the stand-in driver can run them as one
// thread.
#define ALL(i, n)                                                                                  \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)
#define FIRST_THREAD (blockIdx.x == 0 && threadIdx.x == 0)

#ifdef __CUDACC_RTC__
static __device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
  return now;
}
#endif

extern "C" __global__ void pause_for(long long ns) {
  const unsigned long long start = nanoseconds();
  while (FIRST_THREAD && nanoseconds() - start < (unsigned long long)ns) {
  }
}

enum {
  RIGHT,
  TRAP,
  HANG,
  ONE_OFF,
  FIRST_HALF,
  SECOND_HALF,
  PAST_END,
  BEFORE_START,
  CHANGE_INPUT,
  ZEROS,
  NANS
};

// y = 2x, going wrong as `mode` says. Modes past the last are right too.
extern "C" __global__ void twice(float *y, float *x, int n, int mode) {
  if (mode == TRAP) __trap();
  const unsigned long long start = nanoseconds();
  while (mode == HANG && FIRST_THREAD && nanoseconds() - start < 20000000000ULL) {
  }
  ALL(i, n) {
    const float v = 2 * x[i];
    if ((mode == FIRST_HALF && i >= n / 2) || (mode == SECOND_HALF && i < n / 2)) continue;
    y[i] = mode == ZEROS                   ? 0
           : mode == NANS                  ? sqrtf(-1 - v * v)
           : mode == ONE_OFF && i == n - 1 ? v + 1
                                           : v;
    if (mode == CHANGE_INPUT) x[i] = 0;
  }
  if (FIRST_THREAD && mode == PAST_END) y[n] = x[n];
  if (FIRST_THREAD && mode == BEFORE_START) y[-1] = 1;
}

// These two trap if they ever see the result of an earlier run.
extern "C" __global__ void double_in_place(float *x, int n) {
  ALL(i, n) {
    if (x[i] >= 2) __trap();
    x[i] *= 2;
  }
}

extern "C" __global__ void count(unsigned long long *total, int n) {
  ALL(i, n) if (atomicAdd(total, 1ULL) >= (unsigned long long)n) __trap();
}

extern "C" __global__ void gather(float *y, const float *table, const int *index, int n, int size) {
  ALL(i, n) {
    if (index[i] < 0 || index[i] >= size) __trap();
    y[i] = table[index[i]];
  }
}

struct Matrix {
  float *data;
  char tag;
  long long row_step;
  int column_step;
};

extern "C" __global__ void copy_matrix(Matrix to, Matrix from, int rows, int columns) {
  ALL(i, rows * columns) {
    const int r = i / columns, c = i % columns;
    to.data[r * to.row_step + c * to.column_step] =
        from.data[r * from.row_step + c * from.column_step];
  }
}

extern "C" __global__ void distance(long long *bytes, const char *a, const char *b) {
  if (FIRST_THREAD) *bytes = b - a;
}

extern "C" __global__ void sum_rows(float *totals, const float *x, int rows, int n, int backwards) {
  ALL(r, rows) {
    float total = 0;
    for (int i = 0; i < n; i++) total += x[r * n + (backwards ? n - 1 - i : i)];
    totals[r] = total;
  }
}

// Leaves out the element `skip`, and takes the root of -|x| if `always_nan`.
extern "C" __global__ void root(float *y, const float *x, int n, int skip, int always_nan) {
  ALL(i, n) if (i != skip) y[i] = sqrtf(always_nan ? -fabsf(x[i]) : x[i]);
}

__constant__ float factors[2];

extern "C" __global__ void scaled(float *y, const float *x, int n) {
  ALL(i, n) y[i] = x[i] * factors[i % 2];
}

extern "C" __global__ void every_byte(unsigned char *y, int n) {
  ALL(i, n) y[i] = (unsigned char)i;
}
