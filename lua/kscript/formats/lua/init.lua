-- A module.lua, which describes CUDA C++ or Triton kernels that a user wrote.
local as_graph = require("kscript.formats.as_graph")
local files = require("kscript.base.files")
local read = require("kscript.formats.lua.read")

---@type ks.Format
return {
  rank = 10,
  title = "a module.lua or its folder",
  contents = "module.lua",
  extensions = { "lua" },
  detect = function(folder)
    local path = files.join(folder, "module.lua")
    if files.is_file(path) then return path end
  end,
  read = read,
  whole_module = as_graph("its kernels in order, as a CUDA graph"),
}
