// GPU memory with nothing mapped near it, so that a kernel which strays far from it faults, and
// cannot reach any other allocation.
#ifndef KS_ISOLATION_H
#define KS_ISOLATION_H

#include "device.h"

// What the size of isolated memory is a multiple of; 0 if this GPU or driver cannot map any.
size_t ks_isolation_page_bytes(void);
CUresult ks_isolation_allocate(CUdeviceptr *address, size_t bytes);
void ks_isolation_free(CUdeviceptr address, size_t bytes);

#endif
