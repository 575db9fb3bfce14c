-- A report as CSV: one row for each result, or the `rows` and `columns` of a table that a recipe made.
local config = require("kscript.data.config")
local json = require("kscript.json")
local util = require("kscript.base.util")

local HEADER = { "kernel", "key", "shape", "config", "status", "origin", "default", "best", "time_us", "low_us",
  "high_us", "samples", "gb", "gbps", "tflops", "regs", "spills", "shared", "timer", "flags", "message" }

---@param value any
---@return string
local function cell(value)
  if type(value) ~= "string" then return value == nil and "" or tostring(value) end
  -- A spreadsheet would run text that starts like a formula.
  if value:find("^[=+%-@\t\r]") then value = "'" .. value end
  return value:find('[",\r\n]') and '"' .. value:gsub('"', '""') .. '"' or value
end

---@param kernel table
---@param r table
---@return table<string, any>
local function row_of(kernel, r)
  local interval = r.interval_us or {}
  return util.merge(r, {
    kernel = kernel.name,
    key = kernel.key,
    shape = config.format(kernel.shape),
    config = config.format(r.config),
    default = kernel.default ~= json.null and config.same(r.config, kernel.default),
    best = kernel.best ~= json.null and config.same(r.config, kernel.best),
    low_us = interval[1],
    high_us = interval[2],
    flags = table.concat(r.flags, " "),
  })
end

---@param report table
---@return string
return function(report)
  local header = report.columns or HEADER
  local lines = { table.concat(util.map(header, cell), ",") }
  local function add(row)
    lines[#lines + 1] = table.concat(util.map(header, function(name)
      return cell(row[name])
    end), ",")
  end
  util.map(report.rows or {}, add)
  for _, kernel in ipairs(not report.columns and report.kernels or {}) do
    if kernel.unsupported then add({ kernel = kernel.name, key = kernel.key, message = kernel.unsupported }) end
    for _, r in ipairs(kernel.results) do
      add(row_of(kernel, r))
    end
  end
  return table.concat(lines, "\n") .. "\n"
end
