-- A fuzz target for each of kscript's own parsers. `run` takes any bytes, and raises an error unless they are either
-- refused with a cause or read into something that holds together. `seeds` are inputs to start from.
-- A target in Python has a `program` instead.
local cache = require("kscript.base.cache")
local complete = require("kscript.repl.complete")
local database = require("kscript.store.database")
local cpp_text = require("kscript.compilers.cpp.text")
local declarations = require("kscript.compilers.cpp.declarations")
local entry = require("kscript.repl.entry")
local errors = require("kscript.base.errors")
local facts = require("kscript.compilers.facts")
local files = require("kscript.base.files")
local frames = require("kscript.base.frames")
local includes = require("kscript.compilers.nvrtc.includes")
local json = require("kscript.json")
local ks = require("kscript")
local log = require("kscript.base.log")
local npy = require("kscript.data.npy")
local shapes = require("kscript.data.shapes")
local show = require("kscript.repl.show")
local terms = require("kscript.api.helpers.t1.terms")
local translate = require("kscript.api.helpers.t1.translate")
local util = require("kscript.base.util")

local folder = os.getenv("KSCRIPT_CACHE_DIR") or error("set KSCRIPT_CACHE_DIR to a scratch folder")
log.say = function() end

local function saved(name, bytes)
  assert(files.write(folder .. "/" .. name, bytes))
  return folder .. "/" .. name
end

--- Returns nothing for a refusal. Any other error is a bug.
local function attempt(f, ...)
  local outcome = table.pack(xpcall(f, function(failure)
    return errors.is(failure) and failure or debug.traceback(tostring(failure))
  end, ...))
  if outcome[1] then return table.unpack(outcome, 2, outcome.n) end
  assert(errors.is(outcome[2]), outcome[2])
end

local function line_count(text)
  return select(2, text:gsub("\n", ""))
end

--- What can be read can be replayed, printed and written in every format, and what is written reads the same.
local function replay(bytes)
  local kernels = attempt(ks.open, saved("in.json", bytes))
  if not kernels then return end
  local runner <close> = ks.runner()
  for _, kernel in ipairs(kernels) do
    local results = runner:measure(kernel, kernel.candidates)
    show.values({ kernel, ks.fastest_first(results), results[1], { runner:verdict(kernel) }, n = 4 })
  end
  local report = runner:report()
  ks.footnotes(runner, kernels)
  ks.c_header(runner:verdicts(kernels))
  ks.json_picks(runner:verdicts(kernels))
  local output = { json = folder .. "/o.json", csv = folder .. "/o.csv", html = folder .. "/o.html" }
  ks.save(report, util.merge(output, { t4 = not kernels[2] and folder .. "/t4.json" or nil }))
  for i, again in ipairs(ks.open(output.json)) do
    assert(again.name == kernels[i].name and again.space:size() == kernels[i].space:size())
  end
end

local RESULTS = [[{"format": "kscript-results", "version": 1, "device": {"name": "G", "arch": "sm_90"},
"timer": "cupti",
"floor_curve": [{"bytes": 4096, "time_us": 1.5}], "kernels": [{"name": "k", "key": "a", "shape": {"n": 4}, "calls": 2,
"bytes": 800, "flops": 9, "default": {"A": 1, "B": "x"}, "best": {"A": 2, "B": "x"}, "check": "default", "notes": ["n"],
"meta": {"category": "cuda"}, "floor": {"time_us": 1.0}, "modules": [{"path": "p", "name": "m", "calls": 2}],
"dispatch": [{"ranges": {"n": {"min": 2, "max": 8, "step": 2}}, "config": {"A": 2, "B": "x"}}],
"finish": {"outcome": "better", "rounds": 9, "left": "at its floor",
"results": [{"config": {"A": 2, "B": "x"}, "status": "ok", "time_us": 2}]},
"results": [{"config": {"A": 1, "B": "x"}, "status": "crash", "message": "error: m", "regs": 8},
{"config": {"A": 2, "B": "x"}, "status": "ok", "time_us": 2.5, "interval_us": [2, 3], "flags": ["noisy"]}]}]}]]
local VARIANT = [[{"name": "j/%s", "key": "a", "shape": {"n": %d, "t": "x"}, "bytes": 8, "flops": 9, "best": {},
"meta": {"job": "j", "variant": "%s", "baseline": "a", "compiler": "nvcc", "work_varies": true},
"ceiling": {"time_us": 1, "tflops": 2, "unit": "f32"},
"results": [{"config": {}, "status": "ok", "time_us": 2.5, "gb": 1, "tflops": 3}]}]]
local VARIANTS = ('{"format": "kscript-results", "version": 1, "device": {"name": "G"}, "kernels": [%s, %s, %s]}')
  :format(VARIANT:format("a", 1, "a"), VARIANT:format("b", 1, "b"), VARIANT:format("b", 2, "b"))
local KERNEL_TUNER = [[{"device_name": "G", "kernel_name": "k", "tune_params_keys": ["a", "b"],
"default_config": {"a": 1},
"cache": {"1,2": {"a": 1, "b": [2, 3], "time": 0.5, "times": [0.4, NaN]},
"2,2": {"a": 2, "b": [2, 3], "time": "CompilationFailedConfig"},]]
local T4 = [[{"schema_version": "1.0.0", "metadata": {"timeunit": "ms"}, "results": [{"configuration": {"a": 1},
"invalidity": "correct", "correctness": 1, "times": {"runtimes": [1, 2]},
"measurements": [{"name": "time", "value": 1.5, "unit": "us"}]}]}]]
-- {"results":[],"metadata":{}}, gzipped
local GZIPPED = "\x1f\x8b\8\0\0\0\0\0\0\3\1\x1c\0\xe3\xff" .. '{"results":[],"metadata":{}}' .. "CRC!\x1c\0\0\0"
local SOURCE = [[
#include <cuda_fp16.h> // a
#include "own.h" /* b */
#ifndef N
#define N 4
#endif
namespace a::b { template <class T, int B = 2> __global__ void __launch_bounds__(B) k(T *y, const T x[], int) {
  y[0] = x['"']; puts("}\"");
} }
extern "C" { __global__ void e(void) {} }]]

return {
  recording = { seeds = { RESULTS, KERNEL_TUNER, T4, VARIANTS, GZIPPED }, run = replay },
  npy = {
    seeds = { "\x93NUMPY\1\0" .. ("<s2"):pack("{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3), }")
      .. ("ab"):rep(6) },
    run = function(bytes)
      local data, reason = npy.read(saved("in.npy", bytes), "f32", { 2, 3 })
      assert(data and #data == 24 or reason:find("in.npy"))
    end,
  },
  frames = {
    seeds = { frames.encode({ a = { 1, 2.5, "x" } }, { blob = "\0\1", other = "" }) },
    run = function(bytes)
      local message, blobs = attempt(frames.decode, bytes)
      if message then assert(json.encode((frames.decode(frames.encode(message, blobs)))) == json.encode(message)) end
    end,
  },
  python_frames = { seeds = { ("<s8s8"):pack("name", "blob!") },
  program = "build/venv/bin/python -B tests/fuzz/frames_fuzz.py" },
  cache = {
    seeds = { frames.encode({ a = 1 }, { cubin = "code" }) },
    run = function(bytes) -- behind a right checksum, or the parser would never be reached
      files.make_folders(folder .. "/v1/kind")
      saved("v1/kind/key", require("kscript.core").hash(bytes) .. bytes)
      local value, blobs = cache.get("kind", "key")
      assert(value == nil or type(value) == "table" and type(blobs) == "table")
    end,
  },
  store = {
    seeds = { [[{"shape": {"n": 1}, "default": {"A": 1}, "calls": 2, "check": "weak",
      "meta": {"category": "cuda", "job": "j", "variant": "a", "baseline": "a", "compiler": "nvcc"},
      "notes": ["n"], "config": {"A": 1}, "status": "ok", "time_us": 2, "samples": 3, "limits": {"timeout": 1},
      "best": {"A": 1}, "finish": {"outcome": "tie", "rounds": 1,
      "results": [{"config": {"A": 1}, "status": "ok"}]}}]] },
    run = function(bytes) -- as every value in it; SQLite's own pages are SQLite's to check
      local store = ks.store(folder .. "/in.sqlite")
      do
        local db <close> = database.open(store.path, true)
        db:run("INSERT OR REPLACE INTO gpus VALUES ('G', ?)", bytes)
        db:run("INSERT OR REPLACE INTO subjects VALUES ('s', '', 'G', '', '', '', '', 'k', 'a', ?1, ?1, 0)", bytes)
        for _, kind in ipairs(database.OF_SUBJECTS) do
          db:run(("INSERT OR REPLACE INTO %s VALUES ('s', '', ?, 0)"):format(kind), bytes)
        end
      end
      ks.table(store:list(), { "shape", "pick", "pick_us" })
      ks.save(store:report(), { json = folder .. "/o.json", csv = folder .. "/o.csv", html = folder .. "/o.html" })
      assert(ks.open(folder .. "/o.json")[1].name == "k")
    end,
  },
  shape = {
    seeds = { "rows=512,4096", "n=8..4096,64/8", "dtype=f16,bf16" },
    run = function(bytes)
      for _, given in pairs(attempt(shapes.parse, { bytes }) or {}) do
        local dimension = assert(shapes.dimension(given))
        for _, size in ipairs(dimension.range and dimension.values or {}) do
          assert(size >= dimension.range.min and size <= dimension.range.max and size % dimension.range.step == 0)
        end
      end
    end,
  },
  compiler_output = {
    seeds = { "ptxas info : Compiling entry function 'k' for 'sm_90'\nptxas info : Function properties for k\n"
      .. "0 bytes spill stores\nptxas info : Used 8 registers, 4 bytes smem\n"
      .. ".entry k(.param .u64 a, .param .b8 b[16])" },
    run = function(bytes)
      for _, kernel in pairs(facts.read(bytes, bytes).kernels) do
        for _, param in ipairs(kernel.params or {}) do
          assert(param.size >= 0)
        end
      end
    end,
  },
  trace = {
    seeds = { '{"format": "kscript-trace", "version": 1, "rows": [{"name": "void scale<1>(float*)",'
      .. ' "launches": [{"calls": 3, "median_us": 1.5, "grid": [4, 1, 1]}]}]}' },
    run = function(bytes)
      for _, kernel in ipairs(attempt(ks.open, "examples/scale", { trace = saved("trace.json", bytes) }) or {}) do
        assert(kernel.calls >= 0 and (kernel.in_model_us or 0) >= 0)
      end
    end,
  },
  includes = {
    seeds = { SOURCE },
    run = function(bytes)
      -- A path that is absolute, or climbs, would read this machine's files.
      local text = bytes:gsub('(include[^\n]*)', function(line) return (line:gsub("[/\0]", "")) end)
      saved("own.h", '#include "own.h"\n#include <cstdint>')
      local source = attempt(includes.gather, folder .. "/k.cu", text, {})
      assert(#cpp_text.without_comments(bytes) == #bytes)
      assert(not source or line_count(source.blobs[source.main]) == line_count(text), "a line moved")
    end,
  },
  declarations = {
    seeds = { SOURCE },
    run = function(bytes)
      for _, kernel in ipairs((declarations.read(bytes))) do
        assert(kernel.name:find("[%w_]$"))
        for _, param in ipairs(kernel.params) do
          assert(not param.name or param.text:find(param.name, 1, true))
        end
      end
    end,
  },
  t1 = {
    seeds = { [[{"ConfigurationSpace": {"TuningParameters": [{"Name": "a", "Values": "[2**i for i in range(3)]"}],
      "Conditions": [{"Expression": "not a % 2 == 1 or max(a, 2) in (2, 4)"}]},
      "KernelSpecification": {"KernelName": "k<a>", "KernelFile": "k.cu", "ProblemSize": [8], "GridDivX": ["a"],
      "LocalSize": {"X": "a"}, "Arguments": [{"Name": "y", "Type": "float", "MemoryType": "Vector", "Size": "max(a)"},
      {"Type": "int32", "MemoryType": "Scalar", "FillValue": 2}]}}]] },
    run = function(bytes) -- a path that is absolute, or climbs, would read this machine's files
      local text = attempt(ks.t1_module, saved("problem.json", (bytes:gsub("/", "*"):gsub("\\u", ""))))
      if text then assert(load(text)) end
    end,
  },
  t1_expression = {
    seeds = { "1 if a > 2 and b not in [1, 2] else -a // 2 ** 3", "len([i for i in range(4) if i]) + min(a, 'x')" },
    run = function(bytes)
      local names = { a = terms.atom("number", "c.a"), b = terms.known(3) }
      local term = attempt(translate, bytes, names, "here", terms.number)
      if term then assert(load("return " .. term.code)) end
    end,
  },
  prompt = {
    seeds = { 'local x <close> = t.list[1].na', 'time({ A = "e\\"', "for i = 1, 2 do\n s:up" },
    run = function(bytes) -- compiled and completed, never run
      local globals = { t = { list = { { name = 1 } } }, s = "text", ks = ks }
      local chunk, failure = entry.compile(bytes, globals)
      assert(chunk or type(failure) == "string")
      assert(type(complete(bytes:gsub("[/\0]", ""), globals) or "") == "string")
    end,
  },
}
