-- Runs nvcc for one build, as many times as that takes, and gathers what it prints and which files it reads.
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local units = require("kscript.compilers.nvcc.units")
local util = require("kscript.base.util")
local uv = require("luv")

---@class ks.NvccCommand
---@field request table
---@field folder string a temporary one
---@field log string
---@field read table<string, true> by real path
---@field is_read_known boolean false once a compile has failed before it listed its files
local Command = {}
Command.__index = Command

---@param request table
---@param folder string an empty one
---@return ks.NvccCommand
function Command.new(request, folder)
  units.write_shields(request, folder .. "/shields")
  -- nvcc hands its flags to a shell, so the user's folder goes by a name that is safe there.
  assert(uv.fs_symlink(files.parent(request.sources[1]), folder .. "/beside"))
  return setmetatable({ request = request, folder = folder, log = "", read = {}, is_read_known = true }, Command)
end

---@param request table another, of the same sources
---@return ks.NvccCommand # in the same folder, with a log of its own
function Command:with(request)
  return setmetatable(util.merge(self, { request = request, log = "" }), Command)
end

---@param name string
---@return string
function Command:path(name)
  return self.folder .. "/" .. name
end

---It runs in the module's folder, which is what the paths in the user's flags start from.
---@param args string[] to follow the build's own flags
---@return boolean succeeded
function Command:run(args)
  local request = self.request
  -- -arch=sm_90a alone would also compile for compute_90, which lacks that GPU's own instructions.
  local all = { "-arch=" .. request.arch:gsub("^sm", "compute"), "-code=" .. request.arch }
  util.extend(all, { "-I", self:path("shields"), "-Xcompiler", "-idirafter," .. self:path("beside") })
  util.extend(all, request.flags)
  util.extend(all, args)
  local options = { folder = request.folder, shares_group = true, environment = { TMPDIR = self.folder, LC_ALL = "C" } }
  local printed, reason, before_failing = Process.output(request.nvcc.path, all, options)
  local is_silent = (before_failing or "") == ""
  self.log = self.log .. (printed or is_silent and "error: nvcc failed: " .. reason or before_failing)
  return printed ~= nil
end

---@private
---@param rule string for make, with one file on each line
function Command:note_read(rule)
  for line in rule:gsub("^.- : ", ""):gmatch("[^\n]+") do
    local listed = line:gsub("%s*\\$", ""):gsub("^%s+", ""):gsub("\\([ #])", "%1"):gsub("%$%$", "$")
    local path = uv.fs_realpath(files.join(self.request.folder, listed))
    local is_temporary = path and path:find(uv.fs_realpath(self.folder) .. "/", 1, true) == 1
    if path and not is_temporary then self.read[path] = true end
  end
end

---@param position integer of one of the build's sources
---@param output string a file's name
---@param args string[] which say what to make
---@return string? # the path of what it made
function Command:compile(position, output, args)
  local unit = units.write(self.request, position, self.folder)
  local rule_path = self:path(output .. ".d")
  local has_compiled = self:run(util.extend({ unit, "-o", self:path(output), "-MD", "-MF", rule_path }, args))
  local rule = files.read(rule_path)
  if rule then self:note_read(rule) end
  self.is_read_known = self.is_read_known and rule ~= nil
  if has_compiled then return self:path(output) end
end

---@param first integer the position of the first source that is wanted
---@param args string[]
---@return string[]? # the paths of their objects
function Command:compile_objects(first, args)
  local objects = {}
  for position = first, #self.request.sources do
    local object = self:compile(position, ("unit%d.o"):format(position), util.extend({ "-c" }, args))
    if not object then return nil end
    table.insert(objects, object)
  end
  return objects
end

---Each file goes by a link in the temporary folder, for the same reason as the source's folder does.
---@param keep? fun(path: string): any which of them; all by default
---@return string[] # the arguments that link the build's objects and libraries
function Command:link_arguments(keep)
  local args = {}
  for i, linked in ipairs(self.request.linked) do
    if not linked.path then
      table.insert(args, "-l" .. linked.name)
    elseif not keep or keep(linked.path) then
      local folder = self:path("linked" .. i)
      local name = files.name(linked.path)
      uv.fs_symlink(files.parent(linked.path), folder)
      local is_shared = name:find("%.so%f[^%w]")
      util.extend(args, is_shared and { "-L", folder, "-Xlinker", "-l:" .. name } or { folder .. "/" .. name })
    end
  end
  return args
end

return Command
