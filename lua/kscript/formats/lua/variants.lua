-- Variants: several ways to do one job, such as a kernel and a library's call. They share the job's shape, arguments
-- and work. Each becomes a kernel, named job/variant, and one of them is the baseline that the others are held against.
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local variants = {}

local KEYS = { "name", "source", "entry", "compiler", "host", "setup", "launch", "params", "valid", "default",
  "options", "arch", "defines", "constexprs", "constants" }

---What a variant's definition knows of its job.
---@class ks.VariantOf
---@field job ks.Definition
---@field name string its own
---@field baseline string the name of that variant
---@field reference? ks.Definition the variant whose outputs it must match

---@param job ks.Definition
---@return string[]
local function names_of(job)
  local listed = job.spec.variants
  if not (util.is_list(listed) and listed[1]) then
    job:fail("variants", 'variants must be a list, as in { { name = "mine", ... }, { name = "library", ... } }')
  end
  local names = {}
  for _, given in ipairs(listed) do
    job:check_keys(given, KEYS, "variants")
    if type(given.name) ~= "string" then job:fail("variants", "each variant needs a name") end
    if util.find(names, given.name) then job:fail("variants", "two variants are named %s", given.name) end
    table.insert(names, given.name)
  end
  return names
end

---Without a `reference`, the baseline is that too. Without a `baseline`, it is the reference, or else the first.
---@param job ks.Definition
---@param names string[]
---@return string baseline
---@return string? reference if that is a variant
local function roles_of(job, names)
  local spec = job.spec
  local reference = util.find(names, spec.reference) and spec.reference or nil
  if type(spec.reference) == "string" and not (reference or spec.reference:find(".", 1, true)) then
    job:fail("reference", "there is no variant '%s'; %s", spec.reference, errors.suggest(spec.reference, names))
  end
  local baseline = spec.baseline or reference or names[1]
  if not util.find(names, baseline) then
    job:fail("baseline", "there is no variant '%s'; %s", baseline, errors.suggest(baseline, names))
  end
  if spec.reference == nil then reference = baseline end
  return baseline, reference
end

---@param job ks.Definition
---@return ks.Definition[] # one for each variant; just itself if it has none
function variants.expand(job)
  if not job.spec.variants then
    if job.spec.baseline then job:fail("baseline", "baseline names one of a kernel's variants, and this has none") end
    return { job }
  end
  local names = names_of(job)
  local baseline, reference = roles_of(job, names)
  local shared = util.merge(job.spec)
  shared.variants = nil
  shared.baseline = nil
  if reference then shared.reference = nil end

  local definitions = util.map(job.spec.variants, function(given)
    local spec = util.merge({ entry = given.name }, shared, given, { name = job.spec.name .. "/" .. given.name })
    return job:derive(spec, job:locate_text(given.name, "variants"))
  end)
  for i, definition in ipairs(definitions) do
    definition.variant = { job = job, name = names[i], baseline = baseline }
    if reference ~= names[i] then definition.variant.reference = definitions[util.find(names, reference)] end
  end
  return definitions
end

return variants
