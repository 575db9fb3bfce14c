// A 2-D convolution. The input has a border, so every output has all of its neighbours.
__constant__ float filter[TAPS][TAPS];

// Each block stages its tile in shared memory, and each thread computes ROWS outputs.
extern "C" __global__ void convolve(float *out, const float *in, int height, int width) {
  constexpr int tile_height = BLOCK_Y * ROWS + TAPS - 1, tile_width = BLOCK_X + TAPS - 1;
  __shared__ float tile[tile_height][tile_width];
  const int top = blockIdx.y * BLOCK_Y * ROWS, left = blockIdx.x * BLOCK_X;
  const int pitch = width + TAPS - 1;
  for (int y = threadIdx.y; y < tile_height && top + y < height + TAPS - 1; y += BLOCK_Y)
    for (int x = threadIdx.x; x < tile_width && left + x < pitch; x += BLOCK_X)
      tile[y][x] = in[(top + y) * pitch + left + x];
  __syncthreads();

  float sums[ROWS] = {};
#pragma unroll
  for (int j = 0; j < TAPS; j++)
#pragma unroll
    for (int i = 0; i < TAPS; i++)
#pragma unroll
      for (int r = 0; r < ROWS; r++)
        sums[r] += filter[i][j] * tile[threadIdx.y * ROWS + r + i][threadIdx.x + j];

  for (int r = 0; r < ROWS; r++) {
    const int y = top + threadIdx.y * ROWS + r, x = left + threadIdx.x;
    if (y < height && x < width) out[y * width + x] = sums[r];
  }
}

extern "C" __global__ void convolve_naively(float *out, const float *in, int height, int width) {
  const int y = blockIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= width) return;
  float sum = 0;
  for (int i = 0; i < TAPS; i++)
    for (int j = 0; j < TAPS; j++) sum += filter[i][j] * in[(y + i) * (width + TAPS - 1) + x + j];
  out[y * width + x] = sum;
}
