-- A report as CSV: one row for each result, or the `rows` and `columns` of a table that a recipe made.
local config = require("kscript.data.config")
local document = require("kscript.report.document")
local json = require("kscript.json")
local metrics = require("kscript.metrics")
local util = require("kscript.base.util")

local FIRST_COLUMNS = { "kernel", "key", "shape", "config", "status", "origin", "default", "best" }
local LAST_COLUMNS = { "timer", "flags", "message" }

---@param value any
---@return string
local function cell(value)
  if value == nil then return "" end
  if type(value) ~= "string" then return tostring(value) end
  -- A spreadsheet would run text that starts like a formula.
  if value:find("^[=+%-@\t\r]") then value = "'" .. value end
  if not value:find('[",\r\n]') then return value end
  return '"' .. value:gsub('"', '""') .. '"'
end

---The fields that were asked for come last, so that every other column has one place in all files.
---@param kernels table[]
---@return string[]
local function columns_of(kernels)
  local columns = util.plain(FIRST_COLUMNS)
  for _, field in ipairs(metrics.standard_fields) do
    util.extend(columns, field.ends or { field.name })
  end
  util.extend(columns, LAST_COLUMNS)
  for _, field in ipairs(document.extra_fields(kernels)) do
    table.insert(columns, field.name)
  end
  return columns
end

---@param kernel table
---@param r table
---@return table<string, any>
local function row_of(kernel, r)
  local row = util.merge(r, {
    kernel = kernel.name,
    key = kernel.key,
    shape = config.format(kernel.shape),
    config = config.format(r.config),
    default = kernel.default ~= json.null and config.same(r.config, kernel.default),
    best = kernel.best ~= json.null and config.same(r.config, kernel.best),
    flags = table.concat(r.flags, " "),
  })
  for _, field in ipairs(metrics.standard_fields) do
    if field.ends and r[field.name] then
      row[field.ends[1]], row[field.ends[2]] = table.unpack(r[field.name])
    end
  end
  return row
end

---@param report table
---@return table[]
local function rows_of(report)
  local rows = util.extend({}, report.rows or {})
  if report.columns then return rows end
  for _, kernel in ipairs(report.kernels or {}) do
    if kernel.unsupported then
      table.insert(rows, { kernel = kernel.name, key = kernel.key, message = kernel.unsupported })
    end
    for _, r in ipairs(kernel.results) do
      table.insert(rows, row_of(kernel, r))
    end
  end
  return rows
end

---@param report table
---@return string
return function(report)
  local columns = report.columns or columns_of(report.kernels or {})
  local lines = { table.concat(util.map(columns, cell), ",") }
  for _, row in ipairs(rows_of(report)) do
    local cells = util.map(columns, function(name)
      return cell(row[name])
    end)
    table.insert(lines, table.concat(cells, ","))
  end
  return table.concat(lines, "\n") .. "\n"
end
