-- Tracks which files a run reads and which it writes, so that an output never replaces an input. Files are compared
-- by identity, so two paths or links that lead to one file count as the same.
local errors = require("kscript.base.errors")
local kinds = require("kscript.base.file_kinds")
local lfs = require("lfs")
local util = require("kscript.base.util")
local uv = require("luv")

local claims = {}

local MOST_LINKS = 40 -- as in Linux

---@class ks.Claim
---@field path string
---@field role string what an input is to the run, or the option that names an output

---@type table<string, ks.Claim> by identity
local inputs = {}
---@type table<string, ks.Claim> by identity
local outputs = {}
---@type table<string, ks.Claim> what this process has written, and so may read and write again
local written = {}

---@param path string
---@param links? integer how many have been followed
---@return string? # the same for all the names of a file, even one that is not there yet; nil for a pipe or a device
function claims.identity(path, links)
  local stat = lfs.attributes(path)
  if stat then
    if stat.mode ~= "file" then return nil end
    return ("%d:%d"):format(stat.dev, stat.ino)
  end
  local folder, name = path:match("^(.-)([^/]*)$")
  local target = uv.fs_readlink(path)
  links = links or 0
  if target and links < MOST_LINKS then
    if not target:find("^/") then target = folder .. target end
    return claims.identity(target, links + 1)
  end
  local real_folder = uv.fs_realpath(folder .. ".") or folder
  return real_folder .. "/" .. name
end

---@param held table<string, ks.Claim>
---@param path string
---@param role string
local function add(held, path, role)
  local identity = claims.identity(path)
  if identity then held[identity] = { path = path, role = role } end
end

---@param held table<string, ks.Claim>
---@param path string
---@return ks.Claim?
local function find(held, path)
  local identity = claims.identity(path)
  local claim = held[identity]
  -- The claimed file may have been removed since, and its inode given to another file.
  if claim and claims.identity(claim.path) == identity then return claim end
end

---An exported header is not protected: the tuned source includes it, and the next run must be able to replace it.
---@param path string
---@return string? # why it cannot be written, if the run reads it
function claims.why_protected(path)
  local input = find(inputs, path)
  if not input or find(written, path) or kinds.of_file(path) == "export" then return nil end
  return ("it would replace %s, %s"):format(input.path, input.role)
end

---Notes that the run needs this file, and fails if an option has named it as an output.
---@param path string
---@param role? string
function claims.input(path, role)
  add(inputs, path, role or "which this run reads")
  local output = find(outputs, path)
  if not output then return end
  local reason = claims.why_protected(path)
  if reason then errors.input("cannot use %s %s: %s", output.role, output.path, reason) end
end

---Notes that the run will write this file.
---@param path string
---@param option string
---@return string? # why it may not
function claims.output(path, option)
  local other = find(outputs, path)
  if other and other.role ~= option then return ("%s and %s name the same file"):format(option, other.role) end
  add(outputs, path, option)
  return claims.why_protected(path)
end

---@param path string
---@param writer string
function claims.wrote(path, writer)
  add(written, path, writer)
end

---@param path string
---@return string? # what last wrote it in this process
function claims.writer_of(path)
  local claim = find(written, path)
  return claim and claim.role
end

---Starts a scope for a recipe that another recipe calls. The inner recipe has outputs of its own, and the files that
---it reads are protected only until it ends.
---@return table # ends the scope when it is closed
function claims.nested()
  local outer_inputs = inputs
  local outer_outputs = outputs
  inputs = util.merge(inputs)
  outputs = {}
  return util.finally(function()
    inputs = outer_inputs
    outputs = outer_outputs
  end)
end

return claims
