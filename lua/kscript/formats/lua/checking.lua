-- Lowers a module's `reference` and `tolerance` onto its views.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local fill = require("kscript.data.fill")
local npy = require("kscript.data.npy")
local util = require("kscript.base.util")
local values = require("kscript.data.values")
local Buffer = require("kscript.gpu.buffer")
local dtype = require("kscript.data.dtype")

local checking = {}

local TOLERANCE_KEYS = { "rtol", "atol", "mismatches" }

---@param spec table a module's table
---@return boolean
function checking.has_reference_kernel(spec)
  local reference = spec.reference
  return type(reference) == "table" and (reference.launch or reference.entry or reference.source) ~= nil
end

---@param arguments ks.Arguments
---@param views ks.View[]
---@param owner string the module's key that names an output
---@param key any a position or a name in args
---@return ks.View[]
local function outputs_at(arguments, views, owner, key)
  local found = {}
  for i, entry in ipairs(arguments.buffers) do
    local a = entry.argument
    local whole = a.field and a.root or a -- a record's field is named by its buffer
    local is_named = key == nil or entry.key == key or arguments.given[key] == whole
    if is_named and a.role ~= "input" and not a.is_padding then
      found[#found + 1] = views[i]
    end
  end
  if #found == 0 and key ~= nil then
    local fix = owner == "tolerance" and "use rtol, atol, mismatches, or" or "use"
    arguments.definition:fail(owner, "%s names '%s', which is not an output; %s an output's position or name in args",
      owner, key, fix)
  end
  return found
end

---@param arguments ks.Arguments
---@param views ks.View[]
local function apply_tolerances(arguments, views)
  local definition, shared, own = arguments.definition, {}, {}
  for key, value in pairs(definition.spec.tolerance or {}) do
    local group = util.find(TOLERANCE_KEYS, key) and shared or own
    group[key] = value
  end
  local function apply(key, tolerance)
    local outputs = outputs_at(arguments, views, "tolerance", key)
    definition:check_keys(tolerance, TOLERANCE_KEYS, "tolerance")
    for name, value in pairs(tolerance) do
      local limit = name == "mismatches" and 1 or math.huge
      if not (type(value) == "number" and value >= 0 and value < limit) then
        definition:fail(
          "tolerance", "%s must be %s", name, limit == 1 and "a share, from 0 to under 1" or "a number >= 0"
        )
      end
    end
    for _, view in ipairs(outputs) do
      view.tolerance = util.merge(view.tolerance, tolerance)
    end
  end
  apply(nil, shared)
  for key, tolerance in pairs(own) do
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
  local definition, outputs = arguments.definition, outputs_at(arguments, views, "reference", nil)
  local function load(view, path)
    if type(path) ~= "string" then definition:fail("reference", "a reference file must be a path") end
    local bytes, reason = npy.read(files.join(definition.folder, path), view.dtype, view.shape)
    expect(view, bytes or definition:fail("reference", "%s", reason), blobs)
  end
  local reference = definition.spec.reference
  if type(reference) == "string" and outputs[1] then load(outputs[1], reference) end
  for key, path in pairs(type(reference) == "table" and reference or {}) do
    load(outputs_at(arguments, views, "reference", key)[1], path)
  end
  for _, view in ipairs(outputs) do
    if not view.expected then
      definition:fail("reference", '%s has no reference; give each output one, as in { [1] = "y.npy" }', view.name)
    end
  end
end

---Runs the function on host arrays that hold what the GPU's buffers will.
---@param arguments ks.Arguments
---@param views ks.View[]
---@param blobs table<string, string>
---@param shape table
local function expect_from_function(arguments, views, blobs, shape)
  local storages = util.map(arguments.storages, function(bytes)
    return core.buffer("u8", { bytes }, nil, true)
  end)
  local arrays, by_argument = {}, {}
  for i, view in ipairs(views) do
    arrays[i] = storages[view.storage]:view(view.dtype, view.shape, view.strides, view.offset)
    by_argument[arguments.buffers[i].argument] = Buffer.wrap(arrays[i])
    if view.role == "output" then core.fill(arrays[i], { kind = "bits", bits = dtype.get(view.dtype).poison }) end
  end
  for i, view in ipairs(views) do
    if view.fill then fill.argument(arrays[i], view, blobs) end
  end
  local function host_value(a)
    if a.kind == "struct" then return util.map(a.fields, host_value) end
    if a.kind == "scalar" then return a.value end
    if a.members then return values.by_field(a, host_value) end
    return by_argument[a.buffer or a]
  end
  local given = {}
  for key, a in pairs(arguments.given) do
    given[key] = host_value(a)
  end
  errors.guard(arguments.definition.spec.reference, shape, given)
  for i, view in ipairs(views) do
    if view.role ~= "input" then expect(view, core.read(arrays[i]), blobs) end
  end
end

---@param arguments ks.Arguments
---@param shape table
---@return ks.Setup
---@return table<string, string> blobs
function checking.setup(arguments, shape)
  local spec, blobs = arguments.definition.spec, {}
  local views = arguments:views(blobs)
  apply_tolerances(arguments, views)
  local check = spec.check == false and "off" or spec.reference and "reference" or "default"
  if check == "reference" and type(spec.reference) == "function" then
    expect_from_function(arguments, views, blobs, shape)
  elseif check == "reference" and not checking.has_reference_kernel(spec) then
    expect_from_files(arguments, views, blobs)
  end
  return { storages = arguments.storages, views = views, check = check }, blobs
end

return checking
