-- Finds the Python environment that this program's wheel was installed in, without starting Python.
local files = require("kscript.base.files")
local util = require("kscript.base.util")
local uv = require("luv")

local environment = {}

---@class ks.PythonEnvironment
---@field prefix string its folder
---@field python string
---@field is_private boolean whether pipx or `uv tool` made it for kscript alone

---A Python beside the program proves nothing, since /usr/local/bin and ~/.local/bin often have one.
---@param prefix string
---@return string? # the folder, such as lib/python3.12, whose packages have the installer's record of the wheel
local function library_with_record(prefix)
  for _, lib in ipairs({ "/lib", "/lib64" }) do
    for _, library in ipairs(files.list(prefix .. lib, "^python3")) do
      local records = files.list(library .. "/site-packages", "^kscript%-.*%.dist%-info$")
      if records[1] then return uv.fs_realpath(library) end -- conda links python3.1 to the real folder
    end
  end
end

---@param prefix string
---@param library string
---@return string? # nil for the prefix of `pip install --user`, which has packages but no Python of its own
local function python_of(prefix, library)
  local is_virtual = files.is_file(prefix .. "/pyvenv.cfg")
  if is_virtual then return prefix .. "/bin/python3" end
  local has_standard_library = files.is_file(library .. "/os.py") -- as conda's and pyenv's prefixes do
  if has_standard_library then return prefix .. "/bin/" .. files.name(library) end
end

---@return ks.PythonEnvironment?
environment.find = util.once(function()
  local prefix = files.parent(files.parent(uv.exepath()))
  local library = library_with_record(prefix)
  local python = library and python_of(prefix, library)
  if not python then return nil end
  local is_private = files.is_file(prefix .. "/pipx_metadata.json") or files.is_file(prefix .. "/uv-receipt.toml")
  return { prefix = prefix, python = python, is_private = is_private }
end)

return environment
