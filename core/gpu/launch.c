#include "launch.h"

#include "activity.h"

enum { PORTABLE_CLUSTER_SIZE = 8 };

bool ks_module_load(const char *image, CUmodule *module) {
  char log[768] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log};
  if (KS_CUDA(cuModuleLoadDataEx, module, image, KS_COUNT(options), options, values)) return true;
  return log[0] ? ks_fail("the driver could not load the code: %s", log) : false;
}

bool ks_function_describe(CUfunction f, ks_function_facts *facts) {
  return KS_CUDA(cuFuncGetAttribute, &facts->regs, CU_FUNC_ATTRIBUTE_NUM_REGS, f) &&
         KS_CUDA(cuFuncGetAttribute, &facts->local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, f) &&
         KS_CUDA(cuFuncGetAttribute, &facts->static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                 f) &&
         KS_CUDA(cuFuncGetAttribute, &facts->max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                 f);
}

static bool allow_shared(CUfunction function, unsigned dynamic) {
  if (dynamic == 0) return true;
  ks_function_facts facts;
  KS_TRY(ks_function_describe(function, &facts));
  const long long total = (long long)dynamic + facts.static_shared;
  const int limit = ks_device_current()->max_shared_per_block;
  if (total > limit)
    return ks_fail("too much shared memory: %lld bytes a block, and this GPU allows %d", total,
                   limit);
  // Only ever raised, because a list of launches may use one function with several sizes.
  const CUfunction_attribute attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  int allowed = 0;
  KS_TRY(KS_CUDA(cuFuncGetAttribute, &allowed, attribute, function));
  return (int)dynamic <= allowed || KS_CUDA(cuFuncSetAttribute, function, attribute, (int)dynamic);
}

bool ks_function_blocks_per_sm(CUfunction function, unsigned threads, unsigned shared,
                               int *blocks) {
  return allow_shared(function, shared) && KS_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor,
                                                   blocks, function, (int)threads, shared);
}

static double volume(const unsigned dims[3]) {
  return (double)dims[0] * dims[1] * dims[2];
}

static bool check_arguments(const ks_launch *launch) {
  if (!cuda.parameter_info) return true;
  int count = 0;
  size_t offset = 0, size = 0;
  for (; cuda.parameter_info(launch->function, (size_t)count, &offset, &size) == CUDA_SUCCESS;
       count++) {
    if (count < launch->count && launch->sizes[count] != size)
      return ks_fail("argument %d has %zu bytes, but the kernel's parameter has %zu", count + 1,
                     launch->sizes[count], size);
  }
  return count == launch->count ||
         ks_fail("the kernel has %d parameters, but got %d arguments", count, launch->count);
}

static bool check_dimensions(const ks_launch *launch) {
  const ks_device *device = ks_device_current();
  const double threads = volume(launch->block);
  if (threads > device->max_threads_per_block)
    return ks_fail("too many threads: %.0f a block, and this GPU allows %d", threads,
                   device->max_threads_per_block);
  ks_function_facts facts;
  KS_TRY(ks_function_describe(launch->function, &facts));
  if (threads > facts.max_threads)
    return ks_fail("too many threads: %.0f a block, and the kernel's %d registers a thread or its "
                   "launch bounds allow %d",
                   threads, facts.regs, facts.max_threads);
  for (int d = 0; d < 3; d++) {
    if (launch->block[d] == 0 || launch->block[d] > (unsigned)device->max_block[d])
      return ks_fail("block %c is %u, and this GPU allows 1 to %d", 'x' + d, launch->block[d],
                     device->max_block[d]);
    if (launch->grid[d] == 0 || launch->grid[d] > (unsigned)device->max_grid[d])
      return ks_fail("grid %c is %u, and this GPU allows 1 to %d", 'x' + d, launch->grid[d],
                     device->max_grid[d]);
    if (launch->cluster[d] && launch->grid[d] % launch->cluster[d])
      return ks_fail("grid %c is %u, which is not a multiple of the cluster's %u", 'x' + d,
                     launch->grid[d], launch->cluster[d]);
  }
  return true;
}

static bool check_cooperative(const ks_launch *launch) {
  int per_sm = 0;
  KS_TRY(ks_function_blocks_per_sm(launch->function, (unsigned)volume(launch->block),
                                   launch->shared, &per_sm));
  const int limit = per_sm * ks_device_current()->sm_count;
  return volume(launch->grid) <= limit ||
         ks_fail("the cooperative grid is too large: %.0f blocks, and %d fit on this GPU at once",
                 volume(launch->grid), limit);
}

bool ks_launch_prepare(const ks_launch *launch) {
  if (launch->host) return true;
  KS_TRY(check_arguments(launch) && check_dimensions(launch));
  KS_TRY(allow_shared(launch->function, launch->shared));
  if (volume(launch->cluster) > PORTABLE_CLUSTER_SIZE)
    KS_TRY(KS_CUDA(cuFuncSetAttribute, launch->function,
                   CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
  return !launch->cooperative || check_cooperative(launch);
}

// The function may have made another device current.
static bool call_host(const ks_launch *launch, CUstream stream) {
  const char *failure = launch->host(launch->arguments, stream);
  ks_activity_lose_count();
  KS_TRY(KS_CUDA(cuCtxSetCurrent, ks_device_context()));
  return !failure || ks_fail("the host function %s", failure);
}

bool ks_launch_queue(const ks_launch *launch, CUstream stream) {
  if (launch->host) return call_host(launch, stream);
  CUlaunchAttribute attributes[2];
  unsigned count = 0;
  if (launch->cluster[0])
    attributes[count++] = (CUlaunchAttribute){
        .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
        .value.clusterDim = {launch->cluster[0], launch->cluster[1], launch->cluster[2]}};
  if (launch->cooperative)
    attributes[count++] =
        (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
  const CUlaunchConfig config = {
      .gridDimX = launch->grid[0],
      .gridDimY = launch->grid[1],
      .gridDimZ = launch->grid[2],
      .blockDimX = launch->block[0],
      .blockDimY = launch->block[1],
      .blockDimZ = launch->block[2],
      .sharedMemBytes = launch->shared,
      .hStream = stream,
      .attrs = attributes,
      .numAttrs = count,
  };
  KS_TRY(KS_CUDA(cuLaunchKernelEx, &config, launch->function, launch->arguments, NULL));
  ks_activity_count_launch();
  return true;
}
