// A stand-in for the driver, CUPTI and NVML that runs kernels on the CPU, for testing what happens
// around them. Its times mean nothing. STANDIN_* variables make it misbehave.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

struct Kernel {
  const char *name;
  std::vector<size_t> sizes;
  std::function<void(void **)> run;
};

struct Trap {};

const Kernel *find_kernel(const std::string &name);
bool find_variable(const std::string &name, void **address, size_t *size);
void clear_variables();
unsigned long long nanoseconds();
// Tells CUPTI's subscriber of a driver's call for as long as it lives.
struct Call {
  Call(uint32_t id, const char *symbol = nullptr);
  ~Call();
  uint32_t id, correlation;
  const char *symbol;
};

void record_kernel(const Call &call, const CUlaunchConfig &config, uint64_t start, uint64_t end);
void record_copy(size_t bytes, uint64_t start);
void record_memory(CUdeviceptr address, size_t bytes); // no bytes for a release
// While a stream is being captured, these add the work to its graph and return true.
bool capture(const std::function<CUresult()> &work);
bool capture_launch(const CUlaunchConfig &config, CUfunction function, void **arguments);
long setting(const char *name, long absent);

// Defines a function, whatever parameters its header gives it.
#define ONLY_RETURNS(name, result)                                                                 \
  extern "C" auto standin_##name()->decltype(result) __asm__(#name);                               \
  decltype(result) standin_##name() {                                                              \
    return result;                                                                                 \
  }
