// What the GPU did for the traced program: kernels, copies and allocations.
#ifndef KS_RECORDS_H
#define KS_RECORDS_H

#include <stdbool.h>

// Only the devices are recorded until ks_records_enable is called.
bool ks_records_open(void);
bool ks_records_enable(void);
void ks_records_disable(void);

#endif
