-- How Inductor's cache folder, and so a capture, is laid out.
local files = require("kscript.base.files")
local util = require("kscript.base.util")

local folder = {}

local PYTHON_FILE = "^c%w+%.py$"

---The files beside a kernel's or a module's own that say how it ran.
folder.COMPANIONS = { "%.best_config$", "^c%w+%.%w+%.inputs$", "^c%w+%.kernel$", "^c%w+%.%w+%.launches$" }

---@param root string
---@param ... string patterns for their names
---@return string[] # from the folders with two-character names that Inductor sorts its files into
function folder.sorted_into(root, ...)
  local paths = {}
  for _, below in ipairs(files.list(root, "^%w%w$")) do
    util.extend(paths, files.list(below, ...))
  end
  return paths
end

---@param root string
---@return string[] # its kernels and modules
function folder.python_files(root)
  return util.extend(files.list(root, PYTHON_FILE), folder.sorted_into(root, PYTHON_FILE))
end

return folder
