// Comes before a user's source. It gives a kernel with the parameters of a host function, since
// only a kernel's debug information tells kscript how their structs are laid out.
#include <type_traits>

template <typename... A> __global__ void kscript_with(A...) {}

template <typename F> struct KscriptLike;
template <typename R, typename... A> struct KscriptLike<R (*)(A...)> {
  static constexpr auto kernel = &kscript_with<typename std::decay<A>::type...>;
};
