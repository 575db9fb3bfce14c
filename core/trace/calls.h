// What the traced program asked the driver for: launches, graph nodes and profiler ranges.
#ifndef KS_CALLS_H
#define KS_CALLS_H

#include <stdbool.h>

#include "journal.h"

// Subscribes to CUPTI. With `waits`, recording begins at the program's first cuProfilerStart.
bool ks_calls_open(bool waits);
void ks_calls_mark(ks_mark mark);
void ks_calls_close(void);

#endif
