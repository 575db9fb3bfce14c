// The stand-in's CUDA graphs: lists of work to do later. One stream is captured at a time.
#include <utility>

#include "standin.h"

using Graph = std::vector<std::function<CUresult()>>;

static Graph *capturing;

bool capture(const std::function<CUresult()> &work) {
  if (capturing) capturing->push_back(work);
  return capturing != nullptr;
}

bool capture_launch(const CUlaunchConfig &config, CUfunction function, void **arguments) {
  if (!capturing) return false;
  std::vector<std::string> values;
  for (const size_t size : ((const Kernel *)function)->sizes)
    values.emplace_back((const char *)arguments[values.size()], size);
  CUlaunchConfig plain = config;
  plain.numAttrs = 0;
  return capture([=]() mutable {
    std::vector<void *> pointers;
    pointers.reserve(values.size());
    for (std::string &value : values) pointers.push_back(value.data());
    return cuLaunchKernelEx(&plain, function, pointers.data(), nullptr);
  });
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuStreamBeginCapture(CUstream, CUstreamCaptureMode) {
  capturing = new Graph;
  return CUDA_SUCCESS;
}
CUresult cuStreamEndCapture(CUstream, CUgraph *graph) {
  *graph = (CUgraph)std::exchange(capturing, nullptr);
  return CUDA_SUCCESS;
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec *runnable, CUgraph graph, unsigned long long) {
  *runnable = (CUgraphExec) new Graph(*(Graph *)graph);
  return CUDA_SUCCESS;
}
CUresult cuGraphLaunch(CUgraphExec runnable, CUstream) {
  for (const auto &work : *(Graph *)runnable) {
    const CUresult result = work();
    if (result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}
CUresult cuGraphDestroy(CUgraph graph) {
  delete (Graph *)graph;
  return CUDA_SUCCESS;
}
CUresult cuGraphExecDestroy(CUgraphExec runnable) {
  delete (Graph *)runnable;
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
