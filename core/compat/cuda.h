// The part of the driver API that device code uses.
#pragma once
typedef unsigned cuuint32_t;
typedef unsigned long cuuint64_t;
typedef struct alignas(64) CUtensorMap_st {
  cuuint64_t opaque[16];
} CUtensorMap;
