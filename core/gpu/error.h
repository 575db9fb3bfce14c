// Engine functions return false on failure and leave the reason here.
#ifndef KS_ERROR_H
#define KS_ERROR_H

#include <stdbool.h>

// Records the reason, and returns false.
bool ks_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *ks_error(void);

#define KS_TRY(succeeded)                                                                          \
  do {                                                                                             \
    if (!(succeeded)) return false;                                                                \
  } while (0)

#endif
