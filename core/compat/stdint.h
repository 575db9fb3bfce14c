// The files in this folder stand in for host headers, which NVRTC does not have. They take their
// definitions from libcu++, so that they agree with the toolkit's own headers.
#pragma once
#include <cuda/std/cstdint>
#include <stddef.h>
namespace std {
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::intptr_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintptr_t;
} // namespace std
