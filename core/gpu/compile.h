// CUDA C++ to a cubin, with NVRTC. Needs no GPU.
#ifndef KS_COMPILE_H
#define KS_COMPILE_H

#include <nvrtc.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char **items;
  int count;
} ks_strings;

typedef struct {
  const char *name, *source;
  ks_strings header_names, header_texts, options;
  ks_strings expressions; // C++ names to instantiate and look up
} ks_compile_request;

typedef struct {
  nvrtcProgram program;
  bool compiled; // false if the compiler refused the source, and `log` says why
  char *log, *ptx, *cubin;
  size_t cubin_size;
} ks_compilation;

// Later compilations use the NVRTC that was opened last.
// `builtins` may be NULL. NVRTC looks for it by name alone, which misses a Python wheel's copy.
bool ks_compiler_open(const char *nvrtc, const char *builtins, int *major, int *minor);
// Fails only if NVRTC itself does. Free `result` either way.
bool ks_compile(const ks_compile_request *request, ks_compilation *result);
// The symbol for one of the request's expressions; it lives as long as `result`.
const char *ks_compilation_symbol(const ks_compilation *result, const char *expression);
void ks_compilation_free(ks_compilation *result);

#endif
