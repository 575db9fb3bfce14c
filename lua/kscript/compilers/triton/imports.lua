-- The files that a Triton source imports from Python's path. Their helpers and constants are compiled into its
-- kernels, so they belong in its keys. Python is asked once; the answer holds until one of those files changes.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")
local uv = require("luv")
local watchdog = require("kscript.base.watchdog")

local imports = {}

-- The compiler's identity already covers these common modules, so Python is not asked about a source that has no other.
local COVERED = { "triton", "torch", "math", "typing", "functools", "itertools", "os", "sys", "__future__" }
local MOST_SECONDS = 120 -- for a source to load; one that hangs is then left to the compile timeout

---@param source ks.TritonSource
---@return boolean
local function may_import_more(source)
  for _, text in ipairs(source.texts) do
    for line in text:gmatch("[^\n]*import[^\n]*") do
      local module = line:match("^%s*from%s+([%w_]+)") or line:match("^%s*import%s+([%w_]+)[^,;]*$")
      if not module then return true end
      local is_known = util.find(COVERED, module) or source.files[module .. ".py"]
      if not is_known then return true end
    end
  end
  return false
end

---This starts a new process, since a worker that has compiled other sources has their modules loaded already.
---@param source ks.TritonSource
---@return table<string, string>? # each module's path; nil if the source does not load
local function ask_python(source)
  local scratch <close> = files.scratch()
  local worker <close> = python.start_worker(scratch.path)
  worker:send({ op = "imports", main = source.main, files = source.files }, source.blobs)
  local deadline = Stopwatch.now() + MOST_SECONDS
  local is_cut_short = watchdog.pace()
  while not (worker:is_finished() or Stopwatch.now() > deadline or is_cut_short()) do
    local reply = worker:receive()
    if reply then return reply.paths end
    Process.wait()
  end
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

---@param source ks.TritonSource
---@return table<string, string>? # the hash of each module's file; nil if they cannot be known
function imports.of(source)
  if not may_import_more(source) then return {} end
  local key = cache.key({ source.main, source.files, python.identity(), python.with_triton().stamps, uv.cwd() })
  local known = cache.get("imports", key)
  if known then
    local current = hashes_of(known.paths)
    if cache.key(current) == cache.key(known.hashes) then return known.hashes end
  end
  local paths = ask_python(source)
  if not paths then return nil end
  local hashes = hashes_of(paths)
  cache.put("imports", key, { paths = paths, hashes = hashes })
  return hashes
end

return imports
