// Work of known size through CUDA's runtime, for the tracer. Its argument says how it ends.
#include <cuda_runtime.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

namespace demo {
template <int US> __global__ void spin() {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < US * 1000ull);
}
} // namespace demo

int main(int, char **argv) {
  static char host[1 << 20];
  void *first, *second;
  cudaMalloc(&first, 64 << 20);
  cudaFree(first);
  cudaMalloc(&first, 32 << 20);
  cudaMallocAsync(&second, 64 << 20, 0);
  cudaMemcpy(first, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(second, 1, 1 << 20);
  for (int i = 0; i < 10; i++) demo::spin<100><<<2, 64>>>();
  demo::spin<100><<<1, 2048>>>(); // too many threads
  cudaGetLastError();

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 3; i++) demo::spin<50><<<1, 32, 0, stream>>>();
  usleep(300000); // the tracer flushes meanwhile
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&runnable, graph, 0);
  for (int i = 0; i < 5; i++) cudaGraphLaunch(runnable, stream);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;

  if (strcmp(argv[1], "reset") == 0) cudaDeviceReset();
  if (strcmp(argv[1], "fork") == 0 && fork()) wait(nullptr);
  if (strcmp(argv[1], "kill") == 0) sleep(1), raise(SIGKILL);
}
