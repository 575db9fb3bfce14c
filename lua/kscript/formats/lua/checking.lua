-- Turns a module's `reference` and `tolerance` into the expected contents and the tolerance of each output's view.
local Buffer = require("kscript.gpu.buffer")
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local fill = require("kscript.data.fill")
local npy = require("kscript.data.npy")
local python_reference = require("kscript.formats.lua.python_reference")
local util = require("kscript.base.util")
local values = require("kscript.data.values")

local checking = {}

local TOLERANCE_KEYS = { "rtol", "atol", "mismatches" }

---@param spec table a module's table
---@return boolean
function checking.has_reference_kernel(spec)
  local reference = spec.reference
  if type(reference) ~= "table" then return false end
  return (reference.launch or reference.entry or reference.source) ~= nil
end

---@param arguments ks.Arguments
---@param views ks.View[]
---@param owner string the module's key that names an output
---@param key any a position or a name in args; nil for all outputs
---@return ks.View[]
local function outputs_at(arguments, views, owner, key)
  local found = {}
  for i, entry in ipairs(arguments.buffers) do
    local a = entry.argument
    local whole = a.field and a.root or a -- a record's field is named by its buffer
    local is_named = key == nil or entry.key == key or arguments.given[key] == whole
    local is_output = a.role ~= "input" and not a.is_padding
    if is_named and is_output then table.insert(found, views[i]) end
  end
  if #found == 0 and key ~= nil then
    local fix = owner == "tolerance" and "use rtol, atol, mismatches, or" or "use"
    arguments.definition:fail(owner, "%s names '%s', which is not an output; %s an output's position or name in args",
      owner, key, fix)
  end
  return found
end

---@param definition ks.Definition
---@param tolerance any
function checking.check_tolerance(definition, tolerance)
  definition:check_keys(tolerance, TOLERANCE_KEYS, "tolerance")
  for name, value in pairs(tolerance) do
    local is_share = name == "mismatches"
    local limit = is_share and 1 or math.huge
    if not (type(value) == "number" and value >= 0 and value < limit) then
      local wanted = is_share and "a share, from 0 to under 1" or "a number >= 0"
      definition:fail("tolerance", "%s must be %s", name, wanted)
    end
  end
end

---A module's `tolerance` holds limits for all outputs, and tables that override those for single outputs.
---@param arguments ks.Arguments
---@param views ks.View[]
local function apply_tolerances(arguments, views)
  local definition = arguments.definition
  local for_all = {}
  local by_output = {}
  for key, value in pairs(definition.spec.tolerance or {}) do
    local group = util.find(TOLERANCE_KEYS, key) and for_all or by_output
    group[key] = value
  end
  local function apply(key, tolerance)
    local outputs = outputs_at(arguments, views, "tolerance", key)
    checking.check_tolerance(definition, tolerance)
    for _, view in ipairs(outputs) do
      view.tolerance = util.merge(view.tolerance, tolerance)
    end
  end
  apply(nil, for_all)
  for key, tolerance in pairs(by_output) do
    apply(key, tolerance)
  end
end

---@param view ks.View
---@param bytes string
---@param blobs table<string, string>
local function expect(view, bytes, blobs)
  view.expected = core.hash(bytes)
  blobs[view.expected] = bytes
end

---@param arguments ks.Arguments
---@param views ks.View[]
---@param blobs table<string, string>
local function expect_from_files(arguments, views, blobs)
  local definition = arguments.definition
  local outputs = outputs_at(arguments, views, "reference", nil)
  local function load(view, path)
    if type(path) ~= "string" then definition:fail("reference", "a reference file must be a path") end
    local bytes, reason = npy.read(files.join(definition.folder, path), view.dtype, view.shape)
    if not bytes then return definition:fail("reference", "%s", reason) end
    expect(view, bytes, blobs)
  end
  local reference = definition.spec.reference
  if type(reference) == "table" then
    for key, path in pairs(reference) do
      local named = outputs_at(arguments, views, "reference", key)
      load(named[1], path)
    end
  elseif outputs[1] then
    load(outputs[1], reference)
  end
  for _, view in ipairs(outputs) do
    if not view.expected then
      definition:fail("reference", '%s has no reference; give each output one, as in { [1] = "y.npy" }', view.name)
    end
  end
end

---@param sizes integer[] of the storages
---@param views ks.View[]
---@param blobs table<string, string>
---@return ks.RawBuffer[] # an array on the host for each view, which holds what the GPU's buffer will before a launch
local function host_arrays(sizes, views, blobs)
  local storages = util.map(sizes, function(bytes)
    return core.buffer("u8", { bytes }, nil, true)
  end)
  local arrays = {}
  for i, view in ipairs(views) do
    arrays[i] = storages[view.storage]:view(view.dtype, view.shape, view.strides, view.offset)
    if view.role == "output" then core.fill(arrays[i], { kind = "bits", bits = dtype.get(view.dtype).poison }) end
  end
  -- Inputs are filled last, so one that aliases an output keeps its data.
  for i, view in ipairs(views) do
    if view.fill then fill.argument(arrays[i], view, blobs) end
  end
  return arrays
end

---Runs the module's reference function on the host.
---@param arguments ks.Arguments
---@param arrays ks.RawBuffer[]
---@param shape table
---@param answer ks.Config
local function call_reference(arguments, arrays, shape, answer)
  local by_argument = {}
  for i, entry in ipairs(arguments.buffers) do
    by_argument[entry.argument] = Buffer.wrap(arrays[i])
  end
  local function host_value(a)
    if not a then return false end
    if a.fields then return util.map(a.fields, host_value) end
    if a.kind == "scalar" then return a.value end
    if a.members then return values.by_field(a, host_value) end
    return by_argument[a.buffer or a]
  end
  local given = {}
  for key, a in pairs(arguments.given) do
    given[key] = host_value(a)
  end
  errors.guard(arguments.definition.spec.reference, shape, given, util.freeze(answer))
end

---@param arguments ks.Arguments
---@param views ks.View[]
---@param blobs table<string, string>
---@param compute fun(arrays: ks.RawBuffer[]) writes the outputs among them
local function expect_from_host(arguments, views, blobs, compute)
  local arrays = host_arrays(arguments.storages, views, blobs)
  compute(arrays)
  for i, view in ipairs(views) do
    if view.role ~= "input" then expect(view, core.read(arrays[i]), blobs) end
  end
end

---@param definition ks.Definition
---@return "off"|"reference"|"default" # what configs are checked against
local function kind_of_check(definition)
  if definition.spec.check == false then return "off" end
  if definition.spec.reference or definition.variant and definition.variant.reference then return "reference" end
  return "default"
end

---@param arguments ks.Arguments
---@param shape table
---@param answer ks.Config the params that change the answer
---@param deadline number for a reference in Python
---@return ks.Setup
---@return table<string, string> blobs
function checking.setup(arguments, shape, answer, deadline)
  local spec = arguments.definition.spec
  local blobs = {}
  local views = arguments:views(blobs)
  apply_tolerances(arguments, views)
  local check = kind_of_check(arguments.definition)
  local reference = check == "reference" and spec.reference
  if type(reference) == "function" then
    expect_from_host(arguments, views, blobs, function(arrays)
      call_reference(arguments, arrays, shape, answer)
    end)
  elseif python_reference.named_by(reference) then
    expect_from_host(arguments, views, blobs, function(arrays)
      python_reference.fill(arguments, views, arrays, util.merge(shape, answer), deadline)
    end)
  elseif reference and not checking.has_reference_kernel(spec) then
    if next(answer) then
      arguments.definition:fail("reference", "a file holds one answer, but changes_answer has more")
    end
    expect_from_files(arguments, views, blobs)
  end
  return { storages = arguments.storages, views = views, check = check }, blobs
end

return checking
