#include "error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char reason[1024];

bool ks_fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  (void)vsnprintf(reason, sizeof reason, format, values);
  va_end(values);
  return false;
}

const char *ks_error(void) {
  return reason;
}
