-- Has the Python bridge describe what Inductor generated as data, once for each content.
local cache = require("kscript.base.cache")
local config = require("kscript.data.config")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local folder = require("kscript.formats.inductor.folder")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

local describe = {}

---@param request table
---@param meanwhile fun()
---@return table description
---@return table<string, string> sources
local function ask_bridge(request, meanwhile)
  local scratch <close> = files.scratch()
  local process <close> = python.start_worker(scratch.path)
  process:send(request)
  meanwhile()
  while not core.interrupted() do
    Process.wait()
    local description, sources = process:receive()
    if description and sources then return description, sources end
    if process:is_finished() then errors.missing("Python %s:\n%s", process.ending, process.printed) end
  end
  return errors.interrupted()
end

---@param count integer
---@return ks.Build[] # that differ, so that each goes to another worker
local function warm_up_builds(count)
  local builds = {}
  for number = 1, count do
    local request = { op = "warm_up", compiler = "triton", number = number }
    builds[number] = { request = request, blobs = {}, texts = {}, is_local = true, is_query = true, uncached = true }
  end
  return builds
end

---Files that have not been described before have seldom been compiled, so the workers start meanwhile.
---@param path string
---@param paths string[] its Python files
---@param root string the cache folder that it is, or may be in
---@param context ks.ReadContext if it has no sizes, the launches are those that a capture saw, where it has them
---@return table description
---@return table<string, string> sources by kernel key
function describe.files(path, paths, root, context)
  local as_recorded = next(context.shape) == nil
  local beside = files.is_folder(path) and root or files.parent(paths[1])
  local inputs = files.list(beside, table.unpack(folder.COMPANIONS))
  util.extend(inputs, folder.sorted_into(root, table.unpack(folder.COMPANIONS)))
  util.extend(inputs, paths)
  local contents = util.map(inputs, function(file)
    return { files.name(file), core.hash(files.read(file) or "") }
  end)
  local key = cache.key({ python.identity(), contents, as_recorded })
  local description, sources = cache.get("modules", key)
  if description and sources then return description, sources end
  if not python.with_triton().torch then
    errors.missing("Inductor's output needs PyTorch's files, but %s has no torch; set KSCRIPT_PYTHON to the Python"
      .. " that runs your model", python.with_triton().executable)
  end
  local request = { op = "describe", files = paths, root = root, as_recorded = as_recorded }
  description, sources = ask_bridge(request, function()
    context.warm_up(warm_up_builds(#paths))
  end)
  if description.failed then errors.input("cannot read %s: %s", path, description.log) end
  cache.put("modules", key, description, sources)
  return description, sources
end

---@param query ks.Build
---@param compile ks.Compile
---@return table
local function answer_to(query, compile)
  local built = compile({ query })
  if built then return built[1].facts end
  if core.interrupted() then errors.interrupted() end
  return { unsupported = "the run was stopped before it was read at these sizes" }
end

---Asks a compile worker, which stays for the next size, and whose answers are cached.
---@param described table
---@param texts { module: string, kernel: string } the module that first launches it, and the bridge's own description
---@param sizes table<string, integer>
---@param compile ks.Compile
---@return table # its description at those sizes
function describe.at_sizes(described, texts, sizes, compile)
  local _ <close> = Stopwatch.describing:start()
  local request = {
    op = "resize",
    compiler = "triton",
    python = python.identity(),
    module = core.hash(texts.module),
    kernel = core.hash(texts.kernel),
    key = described.key,
    position = described.launches[1][2],
    sizes = sizes,
  }
  local blobs = { [request.module] = texts.module, [request.kernel] = texts.kernel }
  local facts = answer_to({ request = request, blobs = blobs, texts = {}, is_local = true, is_query = true }, compile)
  if facts.failed then errors.missing("cannot read %s at %s: %s", described.name, config.format(sizes), facts.log) end
  local resized = util.merge(described, facts, { symbols = sizes })
  resized.shape = util.merge(facts.shape, sizes)
  resized.flops = facts.flops or false
  resized.meta = util.merge(described.meta, facts.meta)
  resized.history = nil
  resized.meta.kernel_num_gb = nil -- Inductor counted it at the sizes that it compiled with
  return resized
end

return describe
