// Turns CUPTI's result codes into reasons. The timer, the counters and the tracer each look up
// CUPTI's functions for themselves, so each passes its own pointer to cuptiGetResultString.
#ifndef KS_CUPTI_ERROR_H
#define KS_CUPTI_ERROR_H

#include <cupti.h>
#include <stdbool.h>

typedef __typeof__(&cuptiGetResultString) ks_cupti_get_string;

const char *ks_cupti_error_text(ks_cupti_get_string get_string, CUptiResult result);
// Returns whether `result` is a success, and records the reason if it is not. `if_taken` is the
// reason to give when another client has already subscribed to CUPTI.
bool ks_cupti_check(ks_cupti_get_string get_string, CUptiResult result, const char *if_taken);

#endif
