-- What Python finds when it loads a user's Triton source: the files that it imports, whose helpers and constants are
-- compiled into its kernels, and the kernels themselves. The answer holds until one of those files changes.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")
local uv = require("luv")
local watchdog = require("kscript.base.watchdog")

local MOST_SECONDS = 120 -- for a source to load; one that hangs is then left to the compile timeout

---@class ks.Survey
---@field error? string why the source does not load; it then has only `needs_torch` besides
---@field needs_torch boolean the stand-in for PyTorch will not do
---@field paths table<string, string> by module
---@field hashes table<string, string> of those files
---@field kernels table<string, ks.SurveyedKernel> by their names in the source
---@field order string[] those names

---@class ks.SurveyedKernel
---@field name string of its function
---@field is_imported boolean
---@field is_called boolean by another of the source's kernels
---@field parameters { name: string, is_constexpr: boolean, has_default: boolean }[]
---@field uses table<string, string[]> a guess at what it does with each tensor
---@field heuristics string[] the names that they set
---@field autotuner? ks.SurveyedAutotuner
---@field code? string the hash that an export knows it by
---@field why_no_code? string

---@class ks.SurveyedAutotuner
---@field configs ks.Config[]
---@field key string[]
---@field reset_to_zero string[]
---@field has_pre_hook boolean
---@field prunes boolean

---This starts a new process, since a worker that has compiled other sources has their modules loaded already.
---@param request table
---@param blobs table<string, string>
---@return table # what Python knows of a ks.Survey, or only an `error`
local function ask_python(request, blobs)
  local scratch <close> = files.scratch()
  local worker <close> = python.start_worker(scratch.path)
  worker:send(request, blobs)
  local deadline = Stopwatch.now() + MOST_SECONDS
  local is_cut_short = watchdog.pace()
  local reply
  while not (reply or worker:is_finished() or Stopwatch.now() > deadline or is_cut_short()) do
    Process.wait()
    reply = worker:receive()
  end
  if not reply and worker:is_finished() then
    return { error = ("Python %s\n%s"):format(worker.ending, worker.printed:sub(-2000)) }
  end
  reply = reply or { error = "Python did not finish loading it" }
  if reply.failed then reply = { error = reply.log } end
  return reply
end

---@param paths table<string, string>
---@return table<string, string> # by module
local function hashes_of(paths)
  local hashes = {}
  for module, path in pairs(paths) do
    hashes[module] = core.hash(files.read(path) or "")
  end
  return hashes
end

---A source that asks PyTorch about the GPU as it loads can come out differently on another.
---@return string # changes with this machine's GPUs, and with which of them are visible
local function gpus()
  local models = util.map(files.list("/proc/driver/nvidia/gpus", "."), function(gpu)
    return (files.read(gpu .. "/information") or ""):match("Model:[^\n]*") or ""
  end)
  return cache.key({ models, os.getenv("CUDA_VISIBLE_DEVICES") or false })
end

---@param source ks.TritonSource
---@return ks.Survey
return function(source)
  local request = { op = "survey", main = source.main, files = source.files, folders = source.folders,
    package = source.package }
  local key = cache.key({ request, python.identity(), python.with_triton().stamps, uv.cwd(), gpus() })
  local known = cache.get("imports", key)
  if known and cache.key(hashes_of(known.paths)) == cache.key(known.hashes) then return known end
  local found = ask_python(request, source.blobs)
  if found.needs_torch then
    found = ask_python(util.merge(request, { needs_torch = true }), source.blobs)
    found.needs_torch = true
  end
  if found.error then return found end
  found.hashes = hashes_of(found.paths)
  cache.put("imports", key, found)
  return found
end
