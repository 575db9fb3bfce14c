// Times the warp-tiling kernel as a program of its own would, with events. It prints the median in
// microseconds. Its arguments are the size, and "cold" to flush L2 by reading before each launch.
#include <string>
#include <vector>

#include "10_kernel_warptiling.cuh"

__global__ void read_all(uint4 *zeros, size_t count) {
  unsigned seen = 0;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    seen |= zeros[i].x | zeros[i].y | zeros[i].z | zeros[i].w;
  if (seen) zeros->x = 0;
}

static float *random_matrix(int n) {
  std::vector<float> values((size_t)n * n);
  for (float &value : values) value = 2 * drand48() - 1;
  float *matrix = nullptr;
  cudaMalloc(&matrix, values.size() * sizeof(float));
  cudaMemcpy(matrix, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  return matrix;
}

int main(int, char **argv) {
  const int n = std::stoi(argv[1]);
  const bool is_cold = std::string(argv[2]) == "cold";
  float *a = random_matrix(n), *b = random_matrix(n), *c = random_matrix(n);
  float *first_c = random_matrix(n);
  int l2_bytes = 0;
  cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0);
  uint4 *zeros = nullptr;
  cudaMalloc(&zeros, 2 * l2_bytes);
  cudaMemset(zeros, 0, 2 * l2_bytes);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  std::vector<float> times(41);
  for (float &ms : times) {
    cudaMemcpyAsync(c, first_c, sizeof(float) * n * n, cudaMemcpyDeviceToDevice);
    if (is_cold) read_all<<<1024, 256>>>(zeros, 2 * l2_bytes / sizeof(uint4));
    cudaEventRecord(start);
    sgemmWarptiling<128, 128, 16, 64, 64, 4, 8, 4, 128>
        <<<dim3(n / 128, n / 128), 128>>>(n, n, n, 0.5F, a, b, 3, c);
    cudaEventRecord(stop);
    if (cudaEventSynchronize(stop) != cudaSuccess || cudaGetLastError() != cudaSuccess) return 1;
    cudaEventElapsedTime(&ms, start, stop);
  }
  std::sort(times.begin(), times.end());
  printf("%f\n", 1000 * times[times.size() / 2]);
}
