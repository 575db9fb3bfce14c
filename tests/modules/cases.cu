// Kernels for the tests. They work with any grid, so the stand-in driver can run them as one
// thread.
#define ALL(i, n)                                                                                  \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)
#define FIRST_THREAD (blockIdx.x == 0 && threadIdx.x == 0)

#ifdef __CUDACC__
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

// Counts the launches since this code was loaded.
__device__ unsigned launches;

enum { ALWAYS, FIRST_LAUNCH_ONLY, LOSES_NOW_AND_THEN, LOSES_ONCE, KEEPS_OLD_OUTPUT, STRAYS_LATER };

// y = 2x, in one block. `when` says which launch goes wrong, for the modes that need it.
extern "C" __global__ void fickle(float *y, const float *x, int n, int mode, int when) {
  const int launch = (int)launches + 1;
  __syncthreads();
  if (FIRST_THREAD) launches = (unsigned)launch;
  if (mode == FIRST_LAUNCH_ONLY && launch >= when) return;
  if (mode == KEEPS_OLD_OUTPUT && y[n - 1] == 2 * x[n - 1]) return;
  const unsigned long long start = nanoseconds();
  while (mode == KEEPS_OLD_OUTPUT &&
         nanoseconds() - start < (unsigned long long)(when + launch % 2 * when / 4)) {
  }
  __syncthreads();
  const bool loses =
      (mode == LOSES_NOW_AND_THEN && launch % when == 0) || (mode == LOSES_ONCE && launch == when);
  ALL(i, n) y[i] = loses && i == 7 ? 5 : 2 * x[i];
  if (FIRST_THREAD && mode == STRAYS_LATER && launch >= when) y[n] = 1;
}

enum { WEIGHED, LARGEST, SMALLEST };

// Folds a value that should not count into one that should: with a weight of zero, or by a maximum
// or a minimum that it wins only if it is out of the ordinary.
static __device__ float fold(float value, float extra, int how) {
  if (how == LARGEST) return extra > 1e30f ? extra : value;
  if (how == SMALLEST) return extra < -1e30f ? extra : value;
  return value + extra * 0;
}

// Each result also reads x[i + beyond].
extern "C" __global__ void overread(float *y, const float *x, int n, int step, int beyond,
                                    int how) {
  ALL(i, n) y[i] = fold(x[i * step], x[i * step + beyond], how);
}

extern "C" __global__ void stale(float *y, const float *x, int n, int clears, int how) {
  extern __shared__ unsigned all_shared[];
  volatile float *tile = (float *)all_shared;
  if (clears) tile[threadIdx.x] = 0;
  ALL(i, n) y[i] = fold(x[i], tile[threadIdx.x], how);
}

// y = 2x, and zeros at a distance, unless that is a multiple of 2^62.
extern "C" __global__ void write_far(float *y, const float *x, int n, long long distance) {
  ALL(i, n) y[i] = 2 * x[i];
  if (distance % (1LL << 62)) ALL(i, n) y[distance + i] = 0;
}

// y = x * (1 + error).
extern "C" __global__ void inexact(float *y, const float *x, int n, float error) {
  ALL(i, n) y[i] = x[i] * (1 + error);
}

struct alignas(8) Shift {
  float x, y;
};
struct Move {
  float gain;
  Shift shift;
  double bias;
};

extern "C" __global__ void read_move(float *y, Move move) {
  if (!FIRST_THREAD) return;
  y[0] = move.gain;
  y[1] = move.shift.x;
  y[2] = move.shift.y;
  y[3] = (float)move.bias;
}

struct Particle {
  char kind;
  float place[2];
  int id;
};

// It writes whole structs, and so their padding.
extern "C" __global__ void move_on(Particle *particles, int n, int id_step) {
  ALL(i, n) {
    Particle next;
    memset(&next, id_step, sizeof next);
    next.kind = particles[i].kind;
    next.place[0] = particles[i].place[0] + particles[i].place[1];
    next.place[1] = particles[i].place[1];
    next.id = particles[i].id + (id_step > 1 ? id_step - 1 : 1);
    memcpy(&particles[i], &next, sizeof next);
  }
}

extern "C" __global__ void every_byte(unsigned char *y, int n) {
  ALL(i, n) y[i] = (unsigned char)i;
}

// The sum and the difference of two rows. Bug 1 swaps the difference, and bug 2 changes an input.
extern "C" __global__ void add_rows(float *const *ys, float *const *xs, int n, int bug) {
  ALL(i, n) {
    ys[0][i] = xs[0][i] + xs[1][i];
    ys[1][i] = bug == 1 ? xs[1][i] - xs[0][i] : xs[0][i] - xs[1][i];
    if (bug == 2) xs[0][i] = 0;
  }
}
