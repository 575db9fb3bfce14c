#pragma once
#if __has_include(<cuda/std/cstddef>)
#include <cuda/std/cstddef>
#endif
namespace std {
using ::ptrdiff_t, ::size_t;
}
