// NVRTC has malloc and free built in.
#pragma once
namespace std {
using ::abs, ::free, ::malloc, ::size_t;
}
