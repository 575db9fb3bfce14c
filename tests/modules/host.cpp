// Host functions for the tests. They use only the driver, so the stand-in can run them too.
#include <cuda.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>

enum { RIGHT, SEGFAULT, HANG, EXIT, EXIT_WELL, THROW, FAIL, HALF, NOTHING, FIRST_CALL_ONLY, RESET };

static int set_ups, calls;

void prepare(float *y, const float *x, int n, int) {
  usleep(200000);
  cuMemcpyDtoDAsync((CUdeviceptr)y, (CUdeviceptr)x, n * sizeof(float), nullptr);
  set_ups++;
  calls = 0;
}

// y = x, going wrong as `mode` says. Modes past the last are right too.
int copy(float *y, const float *x, CUstream stream, int n, int mode) {
  if (mode == SEGFAULT) (void)raise(SIGSEGV);
  if (mode == HANG) sleep(600);
  if (mode == EXIT || mode == EXIT_WELL) exit(mode == EXIT ? 3 : 0);
  if (mode == RESET) return cuDevicePrimaryCtxReset(0);
  if (mode == THROW) throw std::runtime_error("no such algorithm");
  if (mode == FAIL || set_ups == 0) return 7;
  if (mode == NOTHING || (mode == FIRST_CALL_ONLY && calls++ > 0)) return 0;
  const size_t bytes = (mode == HALF ? n / 2 : n) * sizeof(float);
  return cuMemcpyDtoDAsync((CUdeviceptr)y, (CUdeviceptr)x, bytes, stream);
}
