// Makes the compiler say what a kernel's parameters are, whatever typedefs and macros they use:
// the symbol of ks_code<ks_describe(&kernel, i)> holds the answer for parameter i, or 0 past the
// last. lua/kscript/compile/signatures.lua reads it. Every name starts with ks_, since the user's
// macros are defined.
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;

// An element's dtype, by its place in DTYPES there. A vector such as float4 has that of its x.
template <class ks_T, class = void> constexpr int ks_dtype = 0;
template <class ks_T>
constexpr int ks_dtype<ks_T, decltype(void(ks_T::x))> = ks_dtype<decltype(ks_T::x)>;
template <> constexpr int ks_dtype<double> = 1;
template <> constexpr int ks_dtype<float> = 2;
template <> constexpr int ks_dtype<__half> = 3;
template <> constexpr int ks_dtype<__nv_bfloat16> = 4;
template <> constexpr int ks_dtype<__nv_fp8_e4m3> = 5;
template <> constexpr int ks_dtype<__nv_fp8_e5m2> = 6;
template <> constexpr int ks_dtype<long long> = 7;
template <> constexpr int ks_dtype<long> = 7;
template <> constexpr int ks_dtype<int> = 8;
template <> constexpr int ks_dtype<short> = 9;
template <> constexpr int ks_dtype<signed char> = 10;
template <> constexpr int ks_dtype<char> = 10;
template <> constexpr int ks_dtype<unsigned long long> = 11;
template <> constexpr int ks_dtype<unsigned long> = 11;
template <> constexpr int ks_dtype<unsigned> = 12;
template <> constexpr int ks_dtype<unsigned short> = 13;
template <> constexpr int ks_dtype<unsigned char> = 14;
template <> constexpr int ks_dtype<bool> = 15;

// In decimal: the size, two digits of dtype, and 1 for a value, 2 for a pointer or 3 for one to
// const.
template <class ks_T> constexpr long long ks_param = sizeof(ks_T) * 1000 + ks_dtype<ks_T> * 10 + 1;
template <> constexpr long long ks_param<void> = 1001;
template <class ks_T> constexpr long long ks_param<volatile ks_T> = ks_param<ks_T>;
template <class ks_T> constexpr long long ks_param<ks_T *> = ks_param<ks_T> / 10 * 10 + 2;
template <class ks_T> constexpr long long ks_param<const ks_T *> = ks_param<ks_T> / 10 * 10 + 3;
template <class ks_T> constexpr long long ks_param<ks_T *__restrict__> = ks_param<ks_T *>;

template <class... ks_P> __device__ constexpr long long ks_describe(void (*)(ks_P...), int ks_i) {
  const long long ks_all[] = {ks_param<ks_P>..., 0};
  return ks_i < int(sizeof...(ks_P)) ? ks_all[ks_i] : 0;
}

template <long long> __global__ void ks_code() {}
