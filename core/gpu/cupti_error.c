#include "cupti_error.h"

#include "error.h"

const char *ks_cupti_error_text(ks_cupti_get_string get_string, CUptiResult result) {
  const char *text = NULL;
  get_string(result, &text);
  return text ? text : "unknown error";
}

bool ks_cupti_check(ks_cupti_get_string get_string, CUptiResult result, const char *if_taken) {
  if (result == CUPTI_SUCCESS) return true;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return ks_fail("%s", if_taken);
  return ks_fail("CUPTI failed: %s", ks_cupti_error_text(get_string, result));
}
