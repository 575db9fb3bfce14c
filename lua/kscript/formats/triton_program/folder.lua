-- The files in a capture's jit/ folder. docs/formats.md gives their format, and the bridge's hooks/jit/ writes them.
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local rules = require("kscript.base.rules")
local util = require("kscript.base.util")

local folder = {}

local VERSION = 1
local NAMES = { "^%x+%.launch$", "^%x+%.counts$", "^%x+%.py$", "^%x+%.data$" }

---One kind of launch. One that is `unsupported` has only its `name`, `module` and `path` besides.
---@class ks.JitLaunch
---@field key string
---@field calls integer
---@field has_other_sizes? boolean
---@field is_config_read? boolean the program asks its autotuner which config that chose
---@field name string
---@field module string
---@field path string of the file that defines it, where it was captured
---@field unsupported? string
---@field symbol string
---@field entry string
---@field source string the hash of its text
---@field triton string
---@field pin table a ks.Pin's `code`, `is_autotuned`, `key` and `sizes`
---@field parameters ks.JitParameter[]
---@field options table
---@field grid integer[]
---@field tensors table<string, ks.JitTensor> by the name of a parameter
---@field arithmetic { sums: boolean, uses_tensor_cores: boolean, rounds_to_bf16: boolean }
---@field facts table
---@field grid_formula? table[] of a kernel with no autotuner, as are those below of a kernel with one
---@field has_fixed_grid? boolean
---@field configs? ks.JitConfig[]
---@field default? ks.Config
---@field is_default_tuned? boolean
---@field reset_to_zero? string[]
---@field restore_value? string[]
---@field is_cut_down? boolean
---@field left_out? table<string, integer> how many configs, by the reason

---A value that the kernel is given. Each item of a tuple is one.
---@class ks.JitParameter
---@field name string
---@field path integer[]
---@field type string Triton's
---@field attributes? table[]
---@field constant? string Python, for one whose type is "constexpr"
---@field value? ks.Value unless it is a tensor

---@class ks.JitTensor: ks.Layout
---@field storage integer
---@field is_read boolean
---@field is_written boolean
---@field is_atomic boolean
---@field written? integer how many elements the launch wrote
---@field contents? ks.Fill
---@field is_past_limit? boolean its elements would have been kept, but for --input-limit

---@class ks.JitConfig
---@field values ks.Config
---@field is_candidate? boolean
---@field parameters ks.JitParameter[] those that differ from the launch's
---@field options table
---@field grid integer[]
---@field zeroed string[] the tensors that its pre_hook sets to zero

local a, optional, list_of, record = rules.a, rules.optional, rules.list_of, rules.record
local text, flag = a("string"), a("boolean")
local texts = list_of(text)

---@param value any
---@return boolean
local function is_count(value)
  return math.type(value) == "integer" and value >= 0
end

---@param value any
---@return boolean # whether it is safe as the start of a file's name
local function is_hash(value)
  return type(value) == "string" and value:find("^%x+$") ~= nil
end

local counts = list_of(is_count)
local parameters = list_of(record({ name = text, path = counts, type = text, constant = rules.text }))
local is_kind_of_fill = rules.one_of({ "bits", "integers", "quantiles", "data" })
local is_contents = record({ kind = is_kind_of_fill, blob = optional(is_hash) })
local is_config = record({ values = rules.config, parameters = parameters, options = a("table"), grid = counts,
  zeroed = texts })

local COUNTS = { launches = list_of(record({ key = is_hash, count = is_count })) }
local ORIGIN = { name = text, module = text, path = text, unsupported = rules.text }
local LAUNCH = { symbol = text, entry = text, source = is_hash, triton = text, parameters = parameters,
  options = a("table"), grid = counts, tensors = a("table"), arithmetic = a("table"), facts = rules.config,
  left_out = optional(rules.config), configs = optional(list_of(is_config)), default = optional(rules.config),
  reset_to_zero = optional(texts), restore_value = optional(texts),
  pin = record({ code = text, is_autotuned = flag, key = rules.config, sizes = rules.config }) }
local TENSOR = { storage = is_count, offset = is_count, shape = counts, strides = counts, is_read = flag,
  is_written = flag, dtype = rules.one_of(util.sorted_keys(dtype.all)), written = optional(is_count),
  contents = optional(is_contents), is_past_limit = optional(flag) }

---@param root string
---@param name? string
---@return string
function folder.path(root, name)
  return files.join(root, name and "jit/" .. name or "jit")
end

---@param root string
---@return string # of the file in which a user names more params
function folder.params_path(root)
  return files.join(root, "params.lua")
end

---@param root string
---@return string[] # those that a capture writes
function folder.files_in(root)
  return files.list(folder.path(root), table.unpack(NAMES))
end

---@param root string
---@return string[] # all that reading it depends on
function folder.inputs_in(root)
  return util.extend(folder.files_in(root), util.filter({ folder.params_path(root) }, files.is_file))
end

---@param root string
---@return boolean
function folder.has_launches(root)
  return files.list(folder.path(root), "^%x+%.counts$")[1] ~= nil
end

---@param path string
---@param kind "launch"|"counts"
---@return table
local function read_json(path, kind)
  local contents, reason = files.read_text(path)
  if not contents then return errors.input("cannot read %s; capture the program again", reason) end
  local ok, data = pcall(json.decode, contents)
  if not ok then errors.input("%s is damaged (%s); capture the program again", path, data) end
  if type(data) ~= "table" or data.format ~= "kscript-jit-" .. kind then
    errors.input("%s is not a file of a capture", path)
  end
  rules.check(data, { version = rules.amount }, path)
  if data.version > VERSION then
    errors.input("%s has format version %s, and this kscript reads %d; upgrade it", path, data.version, VERSION)
  end
  return data
end

---@param root string
---@param key string
---@return ks.JitLaunch
local function read_launch(root, key)
  local path = folder.path(root, key .. ".launch")
  local launch = read_json(path, "launch")
  rules.check(launch, ORIGIN, path)
  if not launch.unsupported then rules.check(launch, LAUNCH, path) end
  for name, tensor in pairs(launch.tensors or {}) do
    if type(tensor) ~= "table" then errors.input("%s: 'tensors' is damaged", path) end
    rules.check(tensor, TENSOR, ("%s, tensor %s"):format(path, name))
  end
  return util.merge(launch, { key = key, calls = 0 })
end

---@param root string
---@return ks.JitLaunch[] # in the order in which they were first made, with the calls of all processes
function folder.launches(root)
  local launches = {}
  local by_key = {}
  for _, path in ipairs(files.list(folder.path(root), "^%x+%.counts$")) do
    local counted = read_json(path, "counts")
    rules.check(counted, COUNTS, path)
    for _, entry in ipairs(counted.launches) do
      if not by_key[entry.key] then
        by_key[entry.key] = read_launch(root, entry.key)
        table.insert(launches, by_key[entry.key])
      end
      local launch = by_key[entry.key]
      launch.calls = launch.calls + entry.count
      launch.has_other_sizes = launch.has_other_sizes or entry.has_other_sizes
      launch.is_config_read = launch.is_config_read or entry.is_config_read
    end
  end
  return launches
end

return folder
