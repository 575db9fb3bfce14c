-- A capture's params.lua, in which a user says more about some of its kernels.
local checking = require("kscript.formats.lua.checking")
local Definition = require("kscript.formats.lua.definition")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local rules = require("kscript.base.rules")
local util = require("kscript.base.util")
local watchdog = require("kscript.base.watchdog")

local TYPES = { params = "table", valid = "function", grid = "function", tolerance = "table", scratch = "table" }
local is_list_of_names = rules.list_of(rules.a("string"))

---@param path string
---@param name string a kernel's
---@param spec any
---@return ks.Definition
local function entry_of(path, name, spec)
  local whole = Definition.unchecked({}, { file = path, line = 1 })
  local entry = Definition.unchecked(spec, whole:locate(name))
  errors.check_keys(spec, util.sorted_keys(TYPES), name, function()
    return entry.place
  end)
  for key, wanted in pairs(TYPES) do
    if spec[key] ~= nil and type(spec[key]) ~= wanted then entry:fail(key, "%s must be a %s", key, wanted) end
  end
  for param, values in pairs(spec.params or {}) do
    entry:check_param(param, values)
  end
  checking.check_tolerance(entry, spec.tolerance or {})
  if not is_list_of_names(spec.scratch or {}) then
    entry:fail("scratch", 'scratch must list tensors by name, as in { "workspace" }')
  end
  return entry
end

---@param path string
---@param names string[]
---@return table<string, ks.Definition>
local function read(path, names)
  local text, reason = files.read_text(path)
  if not text then return errors.input("cannot read %s", reason) end
  local returned = errors.guard(errors.load(text, path, {}))
  if type(returned) ~= "table" or returned[1] ~= nil then
    errors.input("%s must end with return { KERNEL_NAME = { params = { ... } } }", path)
  end
  local entries = {}
  for name, spec in pairs(returned) do
    entries[name] = entry_of(path, tostring(name), spec)
    if not util.find(names, name) then
      errors.at(entries[name].place, "the capture has no kernel '%s'; %s", name, errors.suggest(name, names))
    end
  end
  return entries
end

---@param path string
---@param names string[] of the capture's kernels
---@param deadline number
---@return table<string, ks.Definition> # by a kernel's name; none if there is no such file
return function(path, names, deadline)
  if not files.is_file(path) then return {} end
  return watchdog.reading(deadline, read, path, names)
end
