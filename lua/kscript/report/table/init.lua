-- Tables: whole for a pipe or a file, fitted to a terminal, and as Markdown.
local cells = require("kscript.report.table.cells")
local columns = require("kscript.report.table.columns")
local errors = require("kscript.base.errors")
local fitted = require("kscript.report.table.fitted")
local markdown = require("kscript.report.table.markdown")
local status = require("kscript.report.table.status")
local terminal = require("kscript.base.terminal")
local util = require("kscript.base.util")

local tabulate = {
  column = columns.of_field,
  field_column = columns.of_metric,
  verdict_column = columns.of_verdicts,
  status = status.text,
  escape = markdown.escape,
  markdown = markdown.table,
}

---@class ks.TableOptions
---@field whole? boolean give what a pipe gets, even on a terminal
---@field fold? ks.Fold|false which rows share one line on a terminal; with it, verdicts keep their order

---@param options ks.TableOptions
local function check_options(options)
  errors.check_keys(options, { "whole", "fold" }, "ks.table's options")
  local fold = options.fold
  if not fold then return end
  if type(fold) ~= "table" or type(fold.when) ~= "function" or type(fold.line) ~= "function" then
    errors.blame("ks.table's fold must be false, or { when = function(row), line = function(rows) }")
  end
end

---@param all ks.Cells[]
---@return string
local function whole_text(all)
  return table.concat(util.map(cells.padded(all), cells.join), "\n")
end

---@param rows any[]
---@param given ks.Columns
---@param options? ks.TableOptions
---@return string
function tabulate.text(rows, given, options)
  if type(options) ~= "table" then options = {} end -- the extra results of a call that gave the columns
  check_options(options)
  local all = cells.of_table(rows, given, util.printable)
  local width = terminal.width(1)
  if options.whole or not width then return whole_text(all) end
  return fitted(rows, all, { width = width, fold = options.fold, hint = "a pipe or --csv has it all" })
end

---A table for the REPL, where a row's place is its index in a list.
---@param rows any[]
---@param given ks.Columns
---@return string
function tabulate.listing(rows, given)
  local all = cells.of_table(rows, given, util.printable)
  local width = terminal.width(1)
  if not width then return whole_text(all) end
  return fitted(rows, all, { width = width, fold = false, hint = "_[1] shows a row" })
end

return tabulate
