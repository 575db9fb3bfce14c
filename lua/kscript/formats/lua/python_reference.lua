-- Has a user's Python function work out the expected outputs, with NumPy or PyTorch.
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local files = require("kscript.base.files")
local frames = require("kscript.base.frames")
local json = require("kscript.json")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local util = require("kscript.base.util")
local values = require("kscript.data.values")

local python_reference = {}

local DEFAULT_FUNCTION = "reference"

---@param reference any a module's
---@return string? file if it is Python's
---@return string? name of the function
function python_reference.named_by(reference)
  if type(reference) ~= "string" then return nil end
  if reference:find("%.py$") then return reference, DEFAULT_FUNCTION end
  return reference:match("^(.*%.py):([%w_]+)$")
end

---A number goes as text, since JSON has no infinity.
---@param a ks.Argument
---@return table
local function describe_scalar(a)
  local value = a.value --[[@as number]]
  if a.dtype == "bool" then return { flag = a.bytes ~= "\0" } end
  if dtype.is_float(a.dtype) then return { real = ("%.17g"):format(value) } end
  return { integer = dtype.text(a.dtype, value) }
end

---@param arguments ks.Arguments
---@return table # its `positional` and `named` values, in the form that scripts/bridge/reference/program.py reads
local function describe_arguments(arguments)
  local position_of = {}
  for i, entry in ipairs(arguments.buffers) do
    position_of[entry.argument] = i - 1
  end
  local function describe(a)
    if not a or (a.buffer or a).role == "scratch" then return json.object({}) end
    if a.kind == "scalar" then return describe_scalar(a) end
    if a.fields then return { items = util.map(a.fields, describe) } end
    if a.members then return { fields = values.by_field(a, describe) } end
    return { array = position_of[a.buffer or a] }
  end
  local described = { positional = {}, named = json.object({}) }
  for key, a in pairs(arguments.given) do
    local group = type(key) == "number" and described.positional or described.named
    group[key] = describe(a)
  end
  return described
end

---@param request table
---@param blobs table<string, string>
---@param deadline number
---@return table<string, string>? blobs of the answer
---@return string? failure
local function run(request, blobs, deadline)
  local found = python.best()
  if not found then return nil, "there is no Python; set KSCRIPT_PYTHON" end
  local scratch <close> = files.scratch()
  local request_path = scratch.path .. "/request"
  local answer_path = scratch.path .. "/answer"
  assert(files.write(request_path, frames.encode(request, blobs)))
  local args = { "-B", python.script(scratch.path, "reference.program"), request_path, answer_path }
  local printed, reason, before_failing = Process.output(found.executable, args, { deadline = deadline })
  if not printed then return nil, before_failing ~= "" and before_failing or reason end
  io.stderr:write(printed)
  local answer = files.read(answer_path)
  if not answer then return nil, "it ended without an answer" end
  return (select(2, frames.decode(answer)))
end

---@param arguments ks.Arguments
---@param views ks.View[]
---@param arrays ks.RawBuffer[] for each view; those of outputs receive the function's results
---@param sizes table<string, any> the shape, and the params that change the answer
---@param deadline number
function python_reference.fill(arguments, views, arrays, sizes, deadline)
  local definition = arguments.definition
  local file, name = python_reference.named_by(definition.spec.reference)
  local path = files.join(definition.folder, file --[[@as string]])
  local text, reason = files.read_text(path)
  if not text then definition:fail("reference", "cannot read %s", reason) end

  local blobs = {}
  local request = util.merge(describe_arguments(arguments), { path = path, name = name, sizes = json.object(sizes) })
  request.arrays = util.map(views, function(view, i)
    blobs[tostring(i - 1)] = core.read(arrays[i])
    return { name = view.name, role = view.role, dtype = dtype.get(view.dtype).torch, shape = view.shape }
  end)
  local results, failure = run(request, blobs, deadline)
  if not results then return definition:fail("reference", "%s failed: %s", name, (assert(failure):gsub("%s+$", ""))) end
  for position, bytes in pairs(results) do
    core.write(arrays[tonumber(position) + 1], bytes)
  end
end

return python_reference
