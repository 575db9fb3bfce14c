#include "isolation.h"

// On each side. An index of 32 bits reaches no further, in elements of up to 32 bytes.
static const size_t MARGIN = (size_t)32 << 32;

static CUmemAllocationProp properties(void) {
  return (CUmemAllocationProp){
      .type = CU_MEM_ALLOCATION_TYPE_PINNED,
      .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = ks_device_current()->index},
  };
}

// A virtual GPU may lack these functions, and a limit on address space may leave no room.
static size_t try_page_bytes(void) {
  const CUmemAllocationProp wanted = properties();
  size_t page = 0;
  CUdeviceptr address = 0;
  if (cuda.cuMemGetAllocationGranularity(&page, &wanted, CU_MEM_ALLOC_GRANULARITY_MINIMUM))
    return 0;
  if (cuda.cuMemAddressReserve(&address, 8 * MARGIN, 0, 0, 0)) return 0;
  cuda.cuMemAddressFree(address, 8 * MARGIN);
  return page;
}

size_t ks_isolation_page_bytes(void) {
  static size_t page;
  static bool is_known;
  if (!is_known && ks_device_current()->maps_memory) page = try_page_bytes();
  is_known = true;
  return page;
}

static CUresult map(CUdeviceptr address, size_t bytes) {
  const CUmemAllocationProp wanted = properties();
  CUmemGenericAllocationHandle pages = 0;
  CUresult result = cuda.cuMemCreate(&pages, bytes, &wanted, 0);
  if (result != CUDA_SUCCESS) return result;
  result = cuda.cuMemMap(address, bytes, 0, pages, 0);
  cuda.cuMemRelease(pages); // they last until they are unmapped
  if (result != CUDA_SUCCESS) return result;
  const CUmemAccessDesc access = {wanted.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  result = cuda.cuMemSetAccess(address, bytes, &access, 1);
  if (result != CUDA_SUCCESS) cuda.cuMemUnmap(address, bytes);
  return result;
}

CUresult ks_isolation_allocate(CUdeviceptr *address, size_t bytes) {
  CUdeviceptr start = 0;
  CUresult result = cuda.cuMemAddressReserve(&start, bytes + 2 * MARGIN, 0, 0, 0);
  if (result != CUDA_SUCCESS) return result;
  *address = start + MARGIN;
  result = map(*address, bytes);
  if (result != CUDA_SUCCESS) cuda.cuMemAddressFree(start, bytes + 2 * MARGIN);
  return result;
}

void ks_isolation_free(CUdeviceptr address, size_t bytes) {
  cuda.cuCtxSynchronize(); // unlike cuMemFree, unmapping does not promise to wait for kernels
  cuda.cuMemUnmap(address, bytes);
  cuda.cuMemAddressFree(address - MARGIN, bytes + 2 * MARGIN);
}
