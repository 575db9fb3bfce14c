-- The store's keys. They are known before anything is compiled, and are the same on any machine and in any folder.
-- A change to what they hash loses every stored result.
local cache = require("kscript.base.cache")
local compilers = require("kscript.compilers")
local config = require("kscript.data.config")
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local kernel_type = require("kscript.data.kernel")
local result = require("kscript.data.result")
local util = require("kscript.base.util")

local keys = {}

-- What a subject has besides its work.
keys.CONDITIONS = { "gpu", "compiler", "timer", "cache", "settings" }

---How a run measures.
---@class ks.Method
---@field device ks.Device the GPU
---@field target table the GPU as modules see it, which --arch can change
---@field timer string
---@field l2 string
---@field history? ks.History that puts L2 in that state
---@field precision? number
---@field bitwise? boolean
---@field metrics ks.Metric[] that are measured besides time

---@param text string
---@param name string
---@return string
local function without(text, name)
  return (text:gsub("%f[%w_]" .. name .. "%f[^%w_]", "\0"))
end

---@type table<string[], table<string, { hash: string, is_renamed: boolean }>> by a source's texts, and a name
local sources = setmetatable({}, { __mode = "k" })

---Leaves out the name of a function that the source defines, so that a renamed copy is the same source.
---@param texts string[]
---@param name string
---@return { hash: string, is_renamed: boolean }
local function source_of(texts, name)
  sources[texts] = sources[texts] or {}
  local known = sources[texts]
  if known[name] then return known[name] end
  local is_identifier = name:find("^[%a_][%w_]*$") ~= nil
  local is_renamed = is_identifier and texts[1]:find("%f[%w_]" .. name .. "%s*%(") ~= nil
  local hashes = util.map(texts, function(text)
    return core.hash(is_renamed and without(text, name) or text)
  end)
  known[name] = { is_renamed = is_renamed, hash = cache.key(hashes) }
  return known[name]
end

---@param build ks.Build
---@param name string its kernel's
---@return table # all that decides its code, but for the compiler
local function outline_of(build, name)
  local source = source_of(build.texts, name)
  local inputs = compilers.of(build).inputs(build.request)
  local entries = util.map(inputs.entries, function(entry)
    return source.is_renamed and without(entry, name) or entry
  end)
  return { source.hash, build.request.arch, entries, inputs.defines, inputs.options, inputs.arguments }
end

---@param kernel ks.Kernel
---@param c ks.Config
---@param plan ks.Plan
---@return string? # the hash of a config with its code and its launch; nil if a file of it is not known
function keys.of_config(kernel, c, plan)
  local builds = {}
  for i, build in ipairs(plan.builds) do
    if build.uncached then return nil end
    builds[i] = outline_of(build, kernel.name)
  end
  return cache.key({ config.key(c), builds, plan.outline() })
end

---The subject covers the default's answer. This adds what a config with another answer is checked against.
---@param key string the config's
---@param kernel ks.Kernel
---@param standing ks.Config the config that stands for its answer
---@param setup ks.Setup for that answer
---@param target table
---@return string?
function keys.with_answer(key, kernel, standing, setup, target)
  local runnable = kernel_type.runnable(kernel)
  local plan = runnable.reference and runnable.reference.plan(target, standing) or runnable.plan(standing, target)
  local baseline = keys.of_config(kernel, standing, plan)
  return baseline and cache.key({ key, baseline, setup })
end

---@param config_keys string[] of the finalists
---@param rounds integer
---@param has_metrics boolean each turn measured them too
---@return string
function keys.of_rounds(config_keys, rounds, has_metrics)
  local parts = { config_keys, rounds }
  if has_metrics then table.insert(parts, "metrics") end
  return cache.key(parts)
end

---@param subject table
---@param gpu ks.Device
---@return ks.Subject # a copy, with its hash
local function with_hash(subject, gpu)
  local conditions = util.map(keys.CONDITIONS, function(name)
    return subject[name]
  end)
  local hash = cache.key({ subject.work, device.model_of(gpu), conditions, subject.history })
  return util.merge(subject, { subject = hash })
end

---@param subject ks.Subject
---@param timer string
---@param gpu ks.Device
---@return ks.Subject
function keys.under_timer(subject, timer, gpu)
  return with_hash(util.merge(subject, { timer = timer }), gpu)
end

---A user's metric goes by its text, so that an edit has it measured again and a move does not.
---@param chosen ks.Metric[]
---@return string? # nil if there are none
local function names_of(chosen)
  if not chosen[1] then return nil end
  local names = util.map(chosen, function(metric)
    local source = metric.source --[[@as ks.MetricSource]]
    if not source.text then return source.name end
    return ("%s:%s"):format(metric.fields[1].name, core.hash(source.text):sub(1, 12))
  end)
  table.sort(names)
  return table.concat(names, ",")
end

---@param method ks.Method
---@return string
local function settings_of(method)
  return config.format({
    precision = method.precision,
    bitwise = method.bitwise or nil,
    measure = names_of(method.metrics),
    method = result.METHOD,
  })
end

---@param kernel ks.Kernel
---@param setup ks.Setup its arguments
---@param method ks.Method
---@return ks.Subject subject
---@return boolean is_whole all that its baseline is made from is known; if not, nothing may be stored under it
function keys.subject(kernel, setup, method)
  local runnable = kernel_type.runnable(kernel)
  -- Which of its candidates Inductor's timer chose changes no result, unless outputs must match that one's to the bit.
  local baseline = runnable.anchor or kernel.default
  if method.bitwise then baseline = kernel.default end
  local plans = { runnable.plan(baseline, method.target) }
  if runnable.reference then table.insert(plans, runnable.reference.plan(method.target)) end
  local codes = {}
  local identities = {}
  for i, plan in ipairs(plans) do
    codes[i] = keys.of_config(kernel, baseline, plan) or ""
    identities[compilers.identity(plan.builds[1])] = true
  end
  local subject = with_hash({
    work = cache.key({ codes, not runnable.anchor and setup }),
    gpu = method.device.name,
    compiler = table.concat(util.sorted_keys(identities), ", "),
    timer = method.timer,
    cache = method.l2,
    history = method.history and cache.key(method.history),
    settings = settings_of(method),
  }, method.device)
  return subject, not util.find(codes, "")
end

return keys
