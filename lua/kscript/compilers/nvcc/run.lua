-- Runs a build with nvcc.
local Command = require("kscript.compilers.nvcc.command")
local core = require("kscript.core")
local facts = require("kscript.compilers.facts")
local files = require("kscript.base.files")
local host = require("kscript.compilers.nvcc.host")
local kernels = require("kscript.compilers.nvcc.kernels")
local reads = require("kscript.compilers.reads")
local util = require("kscript.base.util")

local nvcc = {}

---@param request table
---@param path string
---@return boolean # whether it belongs to the toolkit or to the system
local function is_installed(request, path)
  for _, folder in ipairs(request.nvcc.includes) do
    if path:find(folder .. "/", 1, true) == 1 then return true end
  end
  return path:find(request.nvcc.root .. "/include/", 1, true) == 1
end

---@param request table
---@return string? # a file that is no longer as the request has it
local function changed_file(request)
  for path, hash in pairs(request.foreseen) do
    if reads.hash(path) ~= hash then return path end
  end
end

---@param request table
---@return ks.Facts
---@return string? code a cubin, or the library of a host function
function nvcc.run(request)
  local started = reads.now()
  local scratch <close> = files.scratch()
  local command = Command.new(request, scratch.path)
  local found, code = (request.is_host and host or kernels).build(command)
  local changed = changed_file(request)
  if changed then
    local log = ("error: %s has changed since the module was read"):format(changed)
    return { failed = true, transient = true, log = log }
  end
  found = found or { failed = true, log = facts.read(command.log, "").log }
  found.cubin = code and core.hash(code)
  -- A library that is missing now, or room on the disk, may be there the next time.
  local may_pass = not command.is_read_known or found.log:find("ld returned") or found.log:find("No space left")
    or found.log:find("Killed") or found.log:find("signal 9")
  if found.failed and may_pass then found.transient = true end
  local paths = util.sorted_keys(command.read)
  reads.record(found, paths, started)
  found.unforeseen = util.filter(paths, function(path)
    return not (request.foreseen[path] or is_installed(request, path))
  end)[1]
  return found, code
end

---Compiles only as far as the types of its kernels' parameters.
---@param request table
---@return ks.Types? types
---@return string? log if it failed
function nvcc.types(request)
  local scratch <close> = files.scratch()
  return kernels.types(Command.new(request, scratch.path))
end

return nvcc
