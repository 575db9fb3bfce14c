// Puts L2 in the state that the kernels before a launch would leave it in.
#ifndef KS_HISTORY_H
#define KS_HISTORY_H

#include "support.h"

// Memory that one of those kernels read or wrote.
typedef struct {
  CUdeviceptr address; // 0 for memory that the launch does not use, for which zeros stand in
  size_t bytes;
  bool is_written;
  int step; // those of one kernel have the same, and a later kernel's have a higher one
} ks_access;

typedef struct {
  ks_access accesses[KS_MAX_TOUCHES]; // by step
  int count;
} ks_history;

// Queues a flush of L2 that ends with the history, which may be NULL. Between them they go through
// all of `zeros` once.
bool ks_history_queue(const ks_history *history, CUdeviceptr zeros, size_t zero_bytes);

#endif
