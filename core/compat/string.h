// NVRTC has memcpy and memset built in.
#pragma once
namespace std {
using ::memcpy, ::memset, ::size_t;
}
