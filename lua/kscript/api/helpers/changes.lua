-- ks.changes: the rows, warnings and totals of a comparison of two runs. The recipe gives the rules.
local check = require("kscript.api.helpers.check")
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local pair = require("kscript.api.helpers.pairing")
local read_times = require("kscript.api.helpers.run_times")
local util = require("kscript.base.util")

local OPTIONS = { "judge", "verdicts", "identities", "config", "match", "runner" }
local CONFIGS = { "default", "best", "both" }
local WARNED_FLAGS = { throttled = true, shared_gpu = true }

---@class ks.ChangesOptions
---@field judge fun(old: ks.Result?, new: ks.Result?): string
---@field verdicts string[] in the order that rows are listed
---@field identities ks.KernelIdentity[]
---@field config? "default"|"best"|"both"
---@field match? string
---@field runner? table

---@class ks.Changes
---@field rows table[]
---@field warnings string[]
---@field counts table<string, integer> of the rows, by verdict
---@field tally string the same as text
---@field old_us number over all calls of the kernels that have a time on both sides
---@field new_us number

---@param options ks.ChangesOptions
local function check_options(options)
  errors.check_keys(options, OPTIONS, "ks.changes's options")
  check.type(options.judge, "function", "judge")
  check.list(options.verdicts, "string", "verdicts")
  if not (util.find(options.verdicts, "added") and util.find(options.verdicts, "gone")) then
    errors.blame("verdicts must have 'added' and 'gone', for the kernels that are on one side only")
  end
  check.list(options.identities, "function", "identities")
  if options.config ~= nil and not util.find(CONFIGS, options.config) then
    errors.blame("config cannot be '%s'; %s", options.config, errors.suggest(options.config, CONFIGS))
  end
  if options.match ~= nil then check.type(options.match, "string", "match") end
  if options.runner ~= nil then check.type(options.runner, "table", "runner") end
end

---@param changes ks.Changes
---@param format string
local function warn(changes, format, ...)
  local text = format:format(...)
  if not util.find(changes.warnings, text) then table.insert(changes.warnings, text) end
end

---@param changes ks.Changes
---@param side "OLD"|"NEW"
---@param result ks.Result
local function warn_of_noise(changes, side, result)
  for _, flag in ipairs(result.flags) do
    if WARNED_FLAGS[flag] then warn(changes, "some times in %s are flagged %s", side, flag) end
  end
  if result.time_us and not result.interval_us then
    warn(changes, "%s has no intervals, so the threshold alone allows for its noise", side)
  end
end

---@param changes ks.Changes
---@param old table
---@param new table
local function warn_of_conditions(changes, old, new)
  local function warn_if_different(what, was, is)
    if was ~= is then warn(changes, "the %s differs: %s, then %s", what, was or "unknown", is or "unknown") end
  end
  warn_if_different("GPU", old.device.name, new.device.name)
  warn_if_different("timer", old.timer, new.timer)
  warn_if_different("state of L2", old.cache, new.cache)
  warn_if_different("method of measuring", old.method, new.method)
end

---@param changes ks.Changes
---@param kernel ks.Kernel
---@param which string "default", "best", or "" for a kernel that is on one side only
---@param old? ks.Result
---@param new? ks.Result
---@param verdict string
---@return table row
local function add_row(changes, kernel, which, old, new, verdict)
  local row = { kernel = kernel.name, key = util.short_key(kernel.key), shape = config.format(kernel.shape),
    calls = kernel.calls, of = which, verdict = verdict }
  if old then
    row.old_us = old.time_us
    warn_of_noise(changes, "OLD", old)
  end
  if new then
    row.new_us = new.time_us
    row.message = new.message and new.message:match("[^\n]*")
    warn_of_noise(changes, "NEW", new)
  end
  if row.old_us and row.new_us and row.old_us > 0 then row.percent = 100 * (row.new_us / row.old_us - 1) end
  if old and new and not config.same(old.config, new.config) then
    row.config = ("%s, was %s"):format(config.format(new.config), config.format(old.config))
  end
  table.insert(changes.rows, row)
  changes.counts[verdict] = (changes.counts[verdict] or 0) + 1
  return row
end

---@param old ks.KernelTimes
---@param new ks.KernelTimes
---@param wanted string one of CONFIGS
---@return ("default"|"best")[] # the first is the one that counts in the totals
local function configs_to_compare(old, new, wanted)
  if wanted == "best" or not (old.default and new.default) then return { "best" } end
  -- The best of many configs is compared only with the best of many.
  if wanted == "default" or not (old.tried_several and new.tried_several) then return { "default" } end
  if config.same(old.best.config, old.default.config) and config.same(new.best.config, new.default.config) then
    return { "default" }
  end
  return { "default", "best" }
end

---@param changes ks.Changes
---@param old ks.KernelTimes
---@param new ks.KernelTimes
---@param options ks.ChangesOptions
local function add_pair(changes, old, new, options)
  warn_of_conditions(changes, old.conditions, new.conditions)
  for i, which in ipairs(configs_to_compare(old, new, options.config or "both")) do
    local verdict = options.judge(old[which], new[which])
    if not util.find(options.verdicts, verdict) then
      errors.blame("judge returned '%s', which is not among the verdicts", verdict)
    end
    local row = add_row(changes, new.kernel, which, old[which], new[which], verdict)
    if i == 1 and row.percent then
      changes.old_us = changes.old_us + row.old_us * row.calls
      changes.new_us = changes.new_us + row.new_us * row.calls
    end
  end
end

---Sorts by verdict, and then by the size of the change. Equal rows keep their order.
---@param rows table[]
---@param verdicts string[]
local function sort_rows(rows, verdicts)
  local position = {}
  for i, row in ipairs(rows) do
    position[row] = i
  end
  table.sort(rows, function(a, b)
    if a.verdict ~= b.verdict then return util.find(verdicts, a.verdict) < util.find(verdicts, b.verdict) end
    local a_size, b_size = math.abs(a.percent or 0), math.abs(b.percent or 0)
    if a_size ~= b_size then return a_size > b_size end
    return position[a] < position[b]
  end)
end

---@param counts table<string, integer>
---@param verdicts string[]
---@return string # such as "1 slower, 2 same"
local function tally_of(counts, verdicts)
  local parts = {}
  for _, verdict in ipairs(verdicts) do
    if counts[verdict] then table.insert(parts, ("%d %s"):format(counts[verdict], verdict)) end
  end
  return table.concat(parts, ", ")
end

---@param old_path string
---@param new_path string
---@param options ks.ChangesOptions
---@return ks.Changes? # nil after Ctrl-C
return function(old_path, new_path, options)
  check.type(old_path, "string", "ks.changes's old path")
  check.type(new_path, "string", "ks.changes's new path")
  check_options(options)

  local olds, is_old_interrupted = read_times(old_path, options.match, options.runner)
  local news, is_new_interrupted = read_times(new_path, options.match, options.runner)
  if is_old_interrupted or is_new_interrupted then return nil end
  if not (olds[1] or news[1]) then errors.input("no kernel's name or key contains '%s'", options.match) end

  local partners = pair(olds, news, options.identities)
  local changes = { rows = {}, warnings = {}, counts = {}, tally = "", old_us = 0, new_us = 0 }
  for _, new in ipairs(news) do
    if partners[new] then
      add_pair(changes, partners[new], new, options)
    else
      add_row(changes, new.kernel, "", nil, new.default or new.best, "added")
    end
  end
  for _, old in ipairs(olds) do
    if not partners[old] then add_row(changes, old.kernel, "", old.default or old.best, nil, "gone") end
  end
  sort_rows(changes.rows, options.verdicts)
  changes.tally = tally_of(changes.counts, options.verdicts)
  return changes
end
