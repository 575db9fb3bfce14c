#pragma once
#ifndef FLT_MAX
#define FLT_EPSILON 0x1p-23F
#define FLT_MAX 0x1.fffffep127F
#define FLT_MIN 0x1p-126F
#endif
#ifndef DBL_MAX
#define DBL_EPSILON 0x1p-52
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#endif
