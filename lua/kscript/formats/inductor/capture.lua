-- Gathering the modules that a program's torch.compile runs. The bridge's hooks write them.
local files = require("kscript.base.files")
local folder = require("kscript.formats.inductor.folder")
local util = require("kscript.base.util")
local uv = require("luv")

local INDUCTORS_NAME = "^c" .. ("%w"):rep(51) .. "%.py$"
local MOST_INPUT_BYTES = 2 ^ 62

---@param root string
---@return string[]
local function files_in(root)
  return folder.sorted_into(root, INDUCTORS_NAME, table.unpack(folder.COMPANIONS))
end

---@return string
local function programs_own_cache()
  return os.getenv("TORCHINDUCTOR_CACHE_DIR") or ""
end

---@param root string
---@param is_capture boolean
---@return string?
local function why_refused(root, is_capture)
  if files_in(root)[1] and not is_capture then return "has files from Inductor that kscript did not put there" end
  if uv.fs_realpath(programs_own_cache()) == uv.fs_realpath(root) then
    return "is TORCHINDUCTOR_CACHE_DIR, which the program needs for itself"
  end
end

---The hook gives the program its own cache back. A Python that ignores the hook compiles into this one.
---@param root string
---@param settings ks.CaptureSettings
---@return table<string, string>
local function environment(root, settings)
  local input_bytes = settings.input_bytes
  return {
    TORCHINDUCTOR_CACHE_DIR = root,
    KSCRIPT_COLLECT = root,
    KSCRIPT_COLLECT_CACHE = programs_own_cache(),
    KSCRIPT_COLLECT_BYTES = input_bytes and ("%.0f"):format(math.min(input_bytes, MOST_INPUT_BYTES)),
  }
end

---@param path string one of Inductor's files
---@return boolean # whether it is a module: one has recorded launches, or a benchmark of itself
local function is_module(path)
  local launches = "^" .. files.name(path):gsub("%.py$", "") .. "%.%w+%.launches$"
  if files.list(files.parent(path), launches)[1] then return true end
  return (files.read(path) or ""):find("\ndef benchmark_compiled_module(", 1, true) ~= nil
end

---@type ks.Capturing
return {
  files_in = files_in,
  why_refused = why_refused,
  environment = environment,
  count_modules = function(root)
    return #util.filter(folder.sorted_into(root, INDUCTORS_NAME), is_module)
  end,
}
