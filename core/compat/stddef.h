#pragma once
#include <cuda/std/cstddef>
namespace std {
using ::ptrdiff_t, ::size_t;
}
