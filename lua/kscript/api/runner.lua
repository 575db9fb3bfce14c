-- What ks.runner returns. Its methods check what a recipe gives them, and leave the work to runner/, search/ and
-- report/. docs/lua.md describes them.
local check = require("kscript.api.helpers.check")
local config = require("kscript.data.config")
local core = require("kscript.core")
local dispatch = require("kscript.search.dispatch")
local document = require("kscript.report.document")
local errors = require("kscript.base.errors")
local fields = require("kscript.data.fields")
local final_rounds = require("kscript.search.final_rounds")
local group = require("kscript.search.group")
local inspection = require("kscript.runner.inspection")
local interleaved = require("kscript.search.interleaved")
local notes = require("kscript.report.notes")
local roofline = require("kscript.runner.roofline")
local Runner = require("kscript.runner")
local shares = require("kscript.report.shares")
local strategy = require("kscript.search.strategy")
local tabulate = require("kscript.report.table")
local tuning = require("kscript.search.tuning")
local util = require("kscript.base.util")

local SEARCH_OPTIONS = { "budget", "seed", "options", "space", "floor", "like", "patience" }

---@class ks.PublicRunner
---@field inner ks.Runner
local PublicRunner = { __name = "kscript.Runner" }
PublicRunner.__index = PublicRunner

---@type ks.PublicRunner[] the latest last
local open_runners = {}

---While a runner is open, Ctrl-C only stops it, so that the recipe can still report.
---@param options? table
---@return ks.PublicRunner
function PublicRunner.new(options)
  local self = setmetatable({ inner = Runner.new(options) }, PublicRunner)
  table.insert(open_runners, self)
  core.defer_interrupts(true)
  return self
end

function PublicRunner:close()
  local position = util.find(open_runners, self)
  if not position then return end
  table.remove(open_runners, position)
  self.inner:close()
  core.defer_interrupts(open_runners[1] ~= nil)
end
PublicRunner.__close = PublicRunner.close

---@return ks.PublicRunner? # a new one to close, unless one is open: its workers then last over calls of `compile`
function PublicRunner.borrow()
  if not open_runners[1] then return PublicRunner.new() end
end

---Compiles with the workers of the latest runner that is open, or of one that is opened for this.
---@type ks.Compile
function PublicRunner.compile(builds)
  local _ <close> = PublicRunner.borrow()
  return open_runners[#open_runners].inner:build(builds)
end

---@param builds ks.Build[]
function PublicRunner.warm_up(builds)
  if open_runners[1] then open_runners[#open_runners].inner:warm_up(builds) end
end

---Closes the runners that were stopped, for a program that goes on after that.
---@return boolean # whether there were any
function PublicRunner.close_stopped()
  local stopped = util.filter(open_runners, function(runner)
    return runner.inner.stopped
  end)
  util.map(stopped, PublicRunner.close)
  return stopped[1] ~= nil
end

---@generic K: ks.Kernel|ks.Kernel[]
---@param targets K[] kernels, or groups of them
---@param work fun(target: K)
function PublicRunner:each(targets, work)
  local runner = self.inner
  for _, kernel in ipairs(group.members(targets)) do
    runner:session(kernel)
  end
  local function has_best(kernel)
    return self:best(kernel)
  end
  runner:run_tasks(targets, function(target)
    work(target)
    local kernels = group.members({ target })
    for _, kernel in ipairs(kernels) do
      tuning.sanitize_best(runner:session(kernel))
    end
    if runner.options.floors then roofline.measure_for_report(runner, kernels, has_best) end
  end)
end

---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? ks.MeasureOptions
---@return ks.Result[]? results
---@return string? reason why the run was stopped, if there are none
function PublicRunner:measure(kernel, configs, options)
  errors.check_keys(options or {}, { "fresh", "give_up", "stored" }, "measure's options")
  local results = self.inner:measure(kernel, configs, options)
  if results then return results, nil end
  return nil, self.inner.stopped
end

---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? { rounds: integer?, shape: table? }
---@return ks.Result[]?
function PublicRunner:time_interleaved(kernel, configs, options)
  options = options or {}
  errors.check_keys(options, { "rounds", "shape" }, "time_interleaved's options")
  local rounds = final_rounds.settings({ rounds = options.rounds }).rounds
  if options.shape then return dispatch.time_at(self.inner, kernel, options.shape, configs, rounds) end
  local results = self.inner:measure(kernel, configs)
  return results and interleaved.time_again(self.inner, kernel, results, rounds)
end

---@param target ks.Kernel|ks.Kernel[]
---@param how? string|fun(search: ks.Search)
---@param options? ks.SearchOptions
---@return ks.Searched
function PublicRunner:search(target, how, options)
  options = options or {}
  errors.check_keys(options, SEARCH_OPTIONS, "a search's options")
  if options.floor ~= nil then check.type(options.floor, "number", "a search's floor") end
  if options.patience ~= nil then check.type(options.patience, "function", "a search's patience") end
  if options.like ~= nil then check.kernels(options.like, "a search's like") end
  return tuning.search(self.inner, group.of(target), strategy.load(how), options)
end

---@param target ks.Kernel|ks.Kernel[]
---@param options? { finalists: integer?, rounds: integer? }
---@return ks.Verdict ... one for each kernel
function PublicRunner:final_rounds(target, options)
  return table.unpack(tuning.pick(self.inner, group.of(target), options or {}))
end

---@param kernel ks.Kernel
---@return ks.Verdict
function PublicRunner:verdict(kernel)
  return tuning.verdict(self.inner:session(kernel))
end

---@param kernels ks.Kernel[]
---@return ks.Verdict[]
function PublicRunner:verdicts(kernels)
  return util.map(kernels, function(kernel)
    return self:verdict(kernel)
  end)
end

---@param kernel ks.Kernel
---@return ks.Result?
function PublicRunner:best(kernel)
  return tuning.best(self.inner:session(kernel))
end

---@param kernel ks.Kernel
---@param c ks.Config
---@return ks.Result?
function PublicRunner:result(kernel, c)
  return self.inner:session(kernel).results[config.key(c)]
end

---@param kernel ks.Kernel
---@return ks.Result[]
function PublicRunner:results(kernel)
  return self.inner:session(kernel):all_results()
end

---@param kernel ks.Kernel
---@return string[]
function PublicRunner:notes(kernel)
  return notes.for_print(self.inner:session(kernel))
end

---@param runner ks.Runner
---@return ks.MetricField[] # of the metrics that were asked for, and of those that its recordings hold
local function extra_fields_of(runner)
  local all = {}
  for _, session in ipairs(runner:own_sessions()) do
    fields.add_new(all, session.extra_fields)
  end
  return all
end

---@param kernel ks.Kernel
---@param time_us? number
---@return number? # its baseline's best time over that one, if it is one of a job's variants
function PublicRunner:of_baseline(kernel, time_us)
  return shares.of(shares.baseline_us(self.inner, kernel), time_us)
end

---@param share_of fun(row: any): number?
---@return ks.Column
local function share_column(share_of)
  local function percent(row)
    local share = share_of(row)
    return share and 100 * share
  end
  return { title = "of baseline", format = "%.1f%%", value = percent }
end

---@param kernel? ks.Kernel the one whose results the rows are, to show their shares of its baseline
---@return ks.Column[]
function PublicRunner:result_columns(kernel)
  local columns = util.map(extra_fields_of(self.inner), tabulate.field_column)
  local baseline_us = kernel and shares.baseline_us(self.inner, kernel)
  if not baseline_us then return columns end
  local share = share_column(function(r)
    return shares.of(baseline_us, r.time_us)
  end)
  return util.extend({ share }, columns)
end

---@return ks.Column[]
function PublicRunner:verdict_columns()
  local shown = extra_fields_of(self.inner)
  local first = self.inner:own_sessions()[1]
  local objective = first and first.objective_field
  if objective and objective.name ~= "time_us" then fields.add_new(shown, { objective }) end
  local columns = {}
  for _, session in ipairs(self.inner:own_sessions()) do
    if session.kernel.meta.job then
      columns[1] = share_column(function(verdict)
        return self:of_baseline(verdict.kernel, verdict.pick_us)
      end)
      break
    end
  end
  for _, field in ipairs(shown) do
    util.extend(columns, { tabulate.verdict_column(field, "default"), tabulate.verdict_column(field, "pick") })
  end
  return columns
end

---@return integer
function PublicRunner:exit_code()
  return self.inner:exit_code()
end

---@return table
function PublicRunner:report()
  return document.build(self.inner)
end

---@param kernel ks.Kernel
---@return ks.Limit?
function PublicRunner:floor(kernel)
  return roofline.floor(self.inner, kernel)
end

---@param kernel ks.Kernel
---@return ks.Limit?
function PublicRunner:ceiling(kernel)
  return roofline.ceiling(self.inner, kernel)
end

---@param kernel ks.Kernel
---@param c? ks.Config
---@return string?
function PublicRunner:ptx(kernel, c)
  return inspection.ptx(self.inner, kernel, c)
end

---@param kernel ks.Kernel
---@param c? ks.Config
---@return string?
function PublicRunner:sass(kernel, c)
  return inspection.sass(self.inner, kernel, c)
end

---@param kernel ks.Kernel
---@param c? ks.Config
---@return ks.Buffer[]?
function PublicRunner:outputs(kernel, c)
  return inspection.outputs(self.inner, kernel, c)
end

---@param kernel ks.Kernel
---@param c? ks.Config
---@param names? string[]
---@return table<string, number>? values
---@return string? reason
function PublicRunner:counters(kernel, c, names)
  return inspection.counters(self.inner, kernel, c, names)
end

---@param kernel ks.Kernel
---@param c ks.Config
---@param ranges table
---@return string?
function PublicRunner:why_invalid(kernel, c, ranges)
  return dispatch.why_invalid(self.inner, kernel, c, ranges)
end

---@param kernels ks.Kernel[]
---@param paths ks.Path[]
---@return ks.Path[]
function PublicRunner:dispatch(kernels, paths)
  return dispatch.set_table(self.inner, kernels, paths)
end

-- The names that earlier releases had.
PublicRunner.finish = PublicRunner.final_rounds
PublicRunner.objection = PublicRunner.why_invalid

---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? { rounds: integer? }
---@return ks.Result[]?
function PublicRunner:retime(kernel, configs, options)
  return self:time_interleaved(kernel, configs, { rounds = final_rounds.settings(options or {}).rounds })
end

---@param kernel ks.Kernel
---@param sizes table
---@param configs ks.Config[]
---@param options? { rounds: integer? }
---@return ks.Result[]?
function PublicRunner:race(kernel, sizes, configs, options)
  return dispatch.time_at(self.inner, kernel, sizes, configs, final_rounds.settings(options or {}).rounds)
end

return PublicRunner
