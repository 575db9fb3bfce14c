-- Work for the benchmarks of traces and counters.
--   many N            launches an empty kernel N times, and prints the microseconds for each
--   copy              copies 1 GiB
--   count METRIC...   prints those counters for that copy
local ks = require("kscript")

local VECTORS, THREADS = (1 << 30) // 16, 256
local program = ks.compile([[
  extern "C" __global__ void nothing() {}
  extern "C" __global__ void copy(uint4 *to, const uint4 *from) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i];
  }
]])

if arg[1] == "many" then
  local kernel, launch, count = program:kernel("nothing"), { grid = 1, block = 1 }, tonumber(arg[2]) or 0
  local start = ks.event():record()
  for _ = 1, count do
    kernel:launch(launch)
  end
  print(("%.2f"):format(ks.event():record():us_since(start) / count))
  return
end

local to, from = ks.buffer("u32", { 4 * VECTORS }), ks.buffer("u32", { 4 * VECTORS }):fill()
local launch = { kernel = program:kernel("copy"), grid = VECTORS // THREADS, block = THREADS, args = { to, from } }
if arg[1] == "copy" then
  launch.kernel:launch(launch)
  return ks.synchronize()
end
local metrics = { table.unpack(arg, 2) }
local values = assert(ks.counters(launch, { metrics = metrics }))
for _, name in ipairs(metrics) do
  print(values[name])
end
