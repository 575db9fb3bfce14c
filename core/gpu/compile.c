#include "compile.h"

#include <stdlib.h>

#include "error.h"
#include "library.h"

// clang-format off
#define FUNCTIONS(X) \
  X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) \
  X(nvrtcAddNameExpression) X(nvrtcGetLoweredName) X(nvrtcCompileProgram) \
  X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
  X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

static struct { FUNCTIONS(KS_POINTER) } nvrtc;
static bool opened;

static bool check(nvrtcResult result) {
  return result == NVRTC_SUCCESS || ks_fail("NVRTC failed: %s", nvrtc.nvrtcGetErrorString(result));
}

bool ks_compiler_open(const char *path, const char *builtins, int *major, int *minor) {
#define X(name) KS_SYMBOL(nvrtc, name)
  const ks_symbol symbols[] = {FUNCTIONS(X)};
#undef X
  KS_TRY(!builtins || ks_library_open(builtins, NULL, 0));
  opened = ks_library_open(path, symbols, KS_COUNT(symbols)) != NULL;
  KS_TRY(opened);
  return check(nvrtc.nvrtcVersion(major, minor));
}

static bool fetch(nvrtcProgram program, nvrtcResult (*measure)(nvrtcProgram, size_t *),
                  nvrtcResult (*read)(nvrtcProgram, char *), char **bytes, size_t *size) {
  KS_TRY(check(measure(program, size)));
  *bytes = calloc(*size + 1, 1);
  if (!*bytes) return ks_fail("out of memory");
  return *size == 0 || check(read(program, *bytes));
}

bool ks_compile(const ks_compile_request *request, ks_compilation *result) {
  if (!opened) return ks_fail("NVRTC is not loaded");
  KS_TRY(check(nvrtc.nvrtcCreateProgram(&result->program, request->source, request->name,
                                        request->header_names.count, request->header_texts.items,
                                        request->header_names.items)));
  nvrtcProgram program = result->program;
  for (int i = 0; i < request->expressions.count; i++)
    KS_TRY(check(nvrtc.nvrtcAddNameExpression(program, request->expressions.items[i])));

  const nvrtcResult verdict =
      nvrtc.nvrtcCompileProgram(program, request->options.count, request->options.items);
  size_t size = 0;
  KS_TRY(
      fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &result->log, &size));
  if (verdict == NVRTC_ERROR_COMPILATION || verdict == NVRTC_ERROR_INVALID_OPTION) return true;
  if (verdict != NVRTC_SUCCESS)
    return ks_fail("NVRTC failed: %s\n%s", nvrtc.nvrtcGetErrorString(verdict), result->log);
  result->compiled = true;
  return fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, &result->ptx, &size) &&
         fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, &result->cubin,
               &result->cubin_size);
}

const char *ks_compilation_symbol(const ks_compilation *result, const char *expression) {
  const char *symbol = NULL;
  return check(nvrtc.nvrtcGetLoweredName(result->program, expression, &symbol)) ? symbol : NULL;
}

void ks_compilation_free(ks_compilation *result) {
  if (result->program) nvrtc.nvrtcDestroyProgram(&result->program);
  free(result->log);
  free(result->ptx);
  free(result->cubin);
  *result = (ks_compilation){0};
}
