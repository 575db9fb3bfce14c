-- The options that every recipe has, unless it leaves them out.
local compilers = require("kscript.compilers")
local metrics = require("kscript.metrics")
local strategy = require("kscript.search.strategy")
local timer = require("kscript.gpu.timer")

---@class ks.Option
---@field [1] string "--name"
---@field [2] string what it does
---@field type? "flag"|"string"|"number"|"integer"
---@field choices? string[]
---@field default? any
---@field min? number
---@field many? boolean it can be given several times, and makes a list
---@field value? string what to call its value in the help
---@field writes? boolean it names a file to write, which is refused at once if that cannot be done
---@field older? string of a shared option: the name that earlier releases had, which still works
---@field kind? string with `writes`, the only kind of file that it may replace

---@type ks.Option[]
return {
  { "--kernel", "only kernels whose name or key contains this", value = "TEXT" },
  { "--shape", "sizes to run at, as rows=512,4096 or rows=1..16384", value = "NAME=SIZES", many = true },
  { "--trace", "weigh kernels by their calls in this --json file of a trace", value = "FILE" },
  { "--json", "also write the results there", value = "FILE", writes = true, kind = "json" },
  { "--csv", "also write the results there", value = "FILE", writes = true, kind = "csv" },
  { "--html", "also write a page with plots there", value = "FILE", writes = true, kind = "html" },
  { "--t4", "also write the results there, in the T4 format", value = "FILE", writes = true, kind = "t4" },
  { "--compile-only", "compile and report registers, spills and shared memory; needs no GPU", type = "flag" },
  { "--arch", "compile for this, such as sm_90 (default: the GPU's)", value = "ARCH" },
  { "--compiler", "for CUDA C++ (default: the module's, or nvrtc)", choices = compilers.choices() },
  { "--final-compiler", "for the final rounds of a search, if another", choices = compilers.choices() },
  { "--timer", "where times come from; batch is throughput, back to back (default: cupti)", choices = timer.TIMERS },
  { "--l2", "the state of L2 before each sample (default: cold; model, to tune Inductor's kernels)",
    choices = timer.L2_STATES_OF_KERNELS, older = "--cache" },
  { "--measure", "also measure " .. table.concat(metrics.optional_names(), ", ") .. " or a .lua file's metric",
    value = "METRIC", many = true },
  { "--objective", "rank configs by this field, and not by time", value = "NAME" },
  { "--precision", "sample until the median is known to this share (default: 0.012)", type = "number" },
  { "--timeout", "the limit for running one config (default: 10)", type = "number", value = "S" },
  { "--compile-timeout", "the limit for compiling one config (default: 120)", type = "number", value = "S" },
  { "--time-limit", "the limit for the whole run", type = "number", value = "S" },
  { "--jobs", "compile workers (default: one a core)", type = "integer" },
  { "--devices", "the GPUs, as CUDA numbers them (default: 0)", value = "N,N" },
  { "--ray", "run the workers on this Ray cluster, such as auto or HOST:6379", value = "ADDRESS" },
  { "--gpu", "the model to measure on, or with --store-only to look up (default: the first's)", value = "NAME" },
  { "--store", "keep times in this file (default: store.sqlite, in the cache's folder)", value = "FILE" },
  { "--refresh", "measure again what the store has, and replace it", type = "flag" },
  { "--store-only", "measure nothing, and fail on what the store lacks", type = "flag", older = "--cache-only" },
  { "--bitwise", "reject a config unless its output is the default's to the bit", type = "flag" },
  { "--sanitize", "run each pick under compute-sanitizer, and reject one that fails", type = "flag" },
  { "--seed", "for choosing configs at random", type = "integer", default = 0 },
  { "--strategy", "a .lua file, or one of " .. table.concat(strategy.names(), ", "), value = "NAME",
    default = strategy.DEFAULT },
  { "--budget", "distinct configs to try for each kernel (default: the strategy decides)", type = "integer", min = 1 },
  { "--set", "a setting of the strategy", value = "KEY=VALUE", many = true },
}
