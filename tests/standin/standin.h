// A stand-in for the driver, CUPTI and NVML that runs kernels on the CPU, for testing what happens
// around them. Its times mean nothing. STANDIN_* variables make it misbehave.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

struct Kernel {
  std::vector<size_t> sizes;
  std::function<void(void **)> run;
};

struct Trap {};

const Kernel *find_kernel(const std::string &name);
bool find_variable(const std::string &name, void **address, size_t *size);
void clear_variables();
unsigned long long nanoseconds();
void record_kernel(uint64_t start, uint64_t end);
long setting(const char *name, long absent);
