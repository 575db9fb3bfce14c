// Comes before a user's source, and exports its host functions in the form that ks_host_function
// has (core/gpu/launch.h). It is C++11, since the user's flags choose the standard.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstring>
#include <exception>
#include <type_traits>

// A source that makes no call to the CUDA runtime is not linked with it.
#pragma weak cudaGetLastError
#pragma weak cudaGetErrorString

namespace kscript_export {

template <int... I> struct Indices {};
template <int N, int... I> struct IndicesTo : IndicesTo<N - 1, N - 1, I...> {};
template <int... I> struct IndicesTo<0, I...> : Indices<I...> {};

// The kinds are those that compilers/nvcc/host.lua names.
template <typename T> struct Parameter {
  static constexpr unsigned kind = std::is_floating_point<T>::value                       ? 1
                                   : std::is_integral<T>::value || std::is_enum<T>::value ? 2
                                   : std::is_pointer<T>::value                            ? 3
                                                                                          : 4;
  alignas(T) unsigned char bytes[sizeof(T)];
  Parameter(const void *value, cudaStream_t) { std::memcpy(bytes, value, sizeof bytes); }
  T &get() { return *reinterpret_cast<T *>(bytes); }
};

template <> struct Parameter<cudaStream_t> {
  static constexpr unsigned kind = 5;
  cudaStream_t stream;
  Parameter(const void *, cudaStream_t given) : stream(given) {}
  cudaStream_t &get() { return stream; }
};

template <typename T> using ParameterOf = Parameter<typename std::decay<T>::type>;

// kscript finds this by its marker in the library's bytes, without loading the library.
template <int N> struct Signature {
  char marker[20];
  unsigned position, count, kinds[N + 1], sizes[N + 1];
};

template <typename R, typename... A>
constexpr Signature<sizeof...(A)> signature(unsigned position, R (*)(A...)) {
  return {"kscript-signature-1",
          position,
          sizeof...(A),
          {ParameterOf<A>::kind...},
          {sizeof(ParameterOf<A>)...}};
}

template <typename... V> const char *failure(const char *format, V... values) {
  static char text[400];
  std::snprintf(text, sizeof text, format, values...);
  return text;
}

// An integer or an enum is a status, which is 0 for success. Other values say nothing.
template <typename T> const char *judge(const T &status, std::true_type) {
  return status == T() ? nullptr : failure("returned %lld", static_cast<long long>(status));
}
template <typename T> const char *judge(const T &, std::false_type) {
  return nullptr;
}
inline const char *judge(bool succeeded, std::true_type) {
  return succeeded ? nullptr : "returned false";
}
inline const char *judge(cudaError_t error, std::true_type) {
  if (error == cudaSuccess) return nullptr;
  const auto describe = &cudaGetErrorString;
  return failure("returned CUDA error %d: %s", error, describe ? describe(error) : "");
}

template <typename R, typename... A, int... I>
const char *invoke(R (*function)(A...), void **values, cudaStream_t stream, Indices<I...>) {
  using IsStatus =
      std::integral_constant<bool, std::is_integral<R>::value || std::is_enum<R>::value>;
  return judge(function(ParameterOf<A>(values[I], stream).get()...), IsStatus());
}

template <typename... A, int... I>
const char *invoke(void (*function)(A...), void **values, cudaStream_t stream, Indices<I...>) {
  function(ParameterOf<A>(values[I], stream).get()...);
  return nullptr;
}

// Also clears it, so that it is not blamed on a later call.
inline cudaError_t last_error() {
  const auto take = &cudaGetLastError;
  return take ? take() : cudaSuccess;
}

template <typename R, typename... A>
const char *call(R (*function)(A...), void **values, cudaStream_t stream) {
  const char *problem = nullptr;
  try {
    problem = invoke(function, values, stream, IndicesTo<sizeof...(A)>());
  } catch (const std::exception &error) {
    problem = failure("threw an exception: %s", error.what());
  } catch (...) {
    problem = "threw an exception";
  }
  const cudaError_t left = last_error();
  if (problem || left == cudaSuccess) return problem;
  return failure("left a CUDA error behind: %s", cudaGetErrorString(left));
}

} // namespace kscript_export

#define KSCRIPT_EXPORT(position, ...)                                                              \
  extern "C" {                                                                                     \
  __attribute__((visibility("default"))) auto kscript_signature_##position =                       \
      kscript_export::signature(position, &__VA_ARGS__);                                           \
  __attribute__((visibility("default")))                                                           \
  const char *kscript_call_##position(void **kscript_values, cudaStream_t kscript_stream) {        \
    return kscript_export::call(&__VA_ARGS__, kscript_values, kscript_stream);                     \
  }                                                                                                \
  }
