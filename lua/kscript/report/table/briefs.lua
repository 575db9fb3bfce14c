-- What each column becomes on a terminal: how much it matters, its cells in brief, and their colours.
local cells = require("kscript.report.table.cells")
local columns = require("kscript.report.table.columns")
local errors = require("kscript.base.errors")
local params = require("kscript.report.table.params")
local status = require("kscript.report.table.status")
local util = require("kscript.base.util")

local briefs = {}

briefs.ESSENTIAL = 100 -- a column with this priority is narrowed rather than left out

local ESSENTIAL = briefs.ESSENTIAL
local USUAL_PRIORITY = 50
local SAYS_NOTHING = 5 -- the priority of a status or an outcome when all is well in every row

-- By a column's field. docs/lua.md lists them.
local PRIORITIES = {
  name = ESSENTIAL, kernel = ESSENTIAL, kernel_name = ESSENTIAL, module = ESSENTIAL, config = ESSENTIAL,
  ranges = ESSENTIAL, speedup = ESSENTIAL, time_us = ESSENTIAL, score = ESSENTIAL, total_us = 95,
  pick = 90, of_baseline = 85, pick_us = 80, default_us = 75, share = 75, calls = 70, gbps = 65, tflops = 65,
  in_model_us = 60, key = 55, interval_us = 55, outcome = 45, spills = 45, regs = 44, shared = 43, status = 40,
  shape = 35, category = 30, gb = 30, tried = 25, left = 20, same_as = 20, default = 15,
}
local NAMES = { "name", "kernel", "kernel_name", "module" }
local COLOURS = { "red", "yellow", "green" }

---A column, with only the rows that are shown.
---@class ks.Brief: ks.Cells
---@field priority number
---@field colours (ks.Style|false)[] for each row
---@field is_name? boolean its cells are shortened to fit; those of any other column are wrapped
---@field constant? string the params that are the same in every row, which its cells leave out
---@field messages? table<integer, string> by row; they follow the cells' texts, or go under the table

---@param brief ks.Brief
---@param wanted string
---@return boolean # whether every cell has that text
local function all_are(brief, wanted)
  return #util.filter(brief.texts, function(text)
    return text == wanted
  end) == #brief.texts
end

---@param value any
---@return boolean
local function is_config(value)
  return type(value) == "table" and not (getmetatable(value) or {}).__tostring
end

---@param brief ks.Brief
local function show_varying(brief)
  local configs = {}
  for i in ipairs(brief.texts) do
    if not is_config(brief.values[i]) then return end
    configs[i] = brief.values[i]
  end
  local texts, constant = params.varying(configs)
  if not texts then return end
  brief.texts = texts
  if constant ~= "" then brief.constant = constant end
end

---What is done to the column of each field.
---@type table<string, fun(brief: ks.Brief, rows: any[])>
local TREATMENTS = { config = show_varying, default = show_varying, shape = show_varying }

function TREATMENTS.pick(brief, rows)
  for i, row in ipairs(rows) do
    local has_both = type(row) == "table" and is_config(row.default) and is_config(brief.values[i])
    if has_both and brief.texts[i] ~= "" then brief.texts[i] = params.changed(row.default, brief.values[i]) end
    if columns.is_verdict(row) and row.outcome == "failed" and brief.texts[i] == "" then
      brief.texts[i] = "none works"
      brief.colours[i] = "red"
    end
  end
end

function TREATMENTS.outcome(brief)
  if all_are(brief, "better") then brief.priority = SAYS_NOTHING end
  for i, text in ipairs(brief.texts) do
    if text == "failed" then brief.colours[i] = "red" end
    if text == "failed" or text == "not run" then brief.priority = ESSENTIAL end
  end
end

function TREATMENTS.status(brief, rows)
  if all_are(brief, "ok") then brief.priority = SAYS_NOTHING end
  for i, row in ipairs(rows) do
    local has_status = type(row) == "table" and row.status ~= nil
    if has_status and row.status ~= "ok" then brief.priority = ESSENTIAL end
    if has_status and row.message then
      brief.messages = brief.messages or {}
      brief.messages[i] = util.printable(status.gist(row.message))
      brief.texts[i] = util.printable(tostring(status.brief(row)))
      brief.colours[i] = "red"
    end
  end
end

function TREATMENTS.message(brief)
  brief.messages = {}
  for i, text in ipairs(brief.texts) do
    if text ~= "" then brief.messages[i] = text end
    brief.texts[i] = ""
  end
end

---@param column ks.Column
---@param row any
---@return ks.Style?
local function own_colour(column, row)
  local colour = column.colour and column.colour(row) or nil
  if colour and not util.find(COLOURS, colour) then
    errors.blame("a column's colour must be red, yellow, green or nil, not %s", colour)
  end
  return colour
end

---@param whole ks.Cells
---@param order integer[]
---@param rows any[] those that are shown, in that order
---@return ks.Brief? # nil if the column is empty in those rows
local function brief_of(whole, order, rows)
  local field = whole.column.field
  local brief = util.merge(whole, { values = {}, texts = {}, colours = {} })
  brief.priority = PRIORITIES[field] or USUAL_PRIORITY
  brief.is_name = util.find(NAMES, field) ~= nil
  for i, index in ipairs(order) do
    brief.values[i] = whole.values[index]
    brief.texts[i] = util.printable(whole.texts[index])
  end
  if not cells.is_used(brief) then return nil end
  if TREATMENTS[field] then TREATMENTS[field](brief, rows) end
  for i, row in ipairs(rows) do
    local colour = brief.texts[i] ~= "" and own_colour(whole.column, row)
    brief.colours[i] = colour or brief.colours[i] or false
  end
  return brief
end

---@param list ks.Brief[]
---@param field string
---@return ks.Brief?
local function with_field(list, field)
  for _, brief in ipairs(list) do
    if brief.column.field == field then return brief end
  end
end

---Where names do not tell the rows apart, as for one kernel at several shapes, the shape or the key has to stay.
---@param list ks.Brief[]
---@param name? ks.Brief
local function keep_identity(list, name)
  local labels = name and name.texts or {}
  for _, field in ipairs(name and { "shape", "key" } or { "key", "shape" }) do
    local brief = with_field(list, field)
    local longer = util.map(brief and brief.texts or {}, function(text, i)
      return (labels[i] or "") .. "\n" .. text
    end)
    if brief and #util.distinct(longer) > #util.distinct(labels) then
      brief.priority = ESSENTIAL
      labels = longer
    end
  end
end

---A row's name takes the colour of its first cell that has one.
---@param list ks.Brief[]
---@param name ks.Brief
local function colour_names(list, name)
  for _, brief in ipairs(list) do
    for i, colour in ipairs(brief.colours) do
      name.colours[i] = name.colours[i] or colour
    end
  end
end

---@param list ks.Brief[]
---@param name? ks.Brief
---@return ks.Brief[] # the name first, though after a first column of marks, and then what a pick gains
local function leading_first(list, name)
  local leading = { "speedup", "default_us", "pick_us" }
  local has_gains = with_field(list, "speedup") ~= nil
  local has_labels = name ~= nil or with_field(list, "key") ~= nil
  return util.sorted_by(list, function(brief)
    if brief == list[1] and brief.title == "" then return -2 end
    if brief == name then return -1 end
    if not has_gains then return math.huge end
    local field = brief.column.field
    local names_the_row = not name and (field == "key" or field == "shape")
    if names_the_row then return 0 end
    if not has_labels then return math.huge end
    return util.find(leading, field) or math.huge
  end)
end

---@param rows any[] those that are shown
---@param order integer[] their indices among all the rows
---@param all ks.Cells[]
---@return ks.Brief[] # in the order that they are shown
function briefs.of_table(rows, order, all)
  local list = {}
  local name
  for _, whole in ipairs(all) do
    local brief = brief_of(whole, order, rows)
    list[#list + 1] = brief
    if brief and brief.is_name then name = name or brief end
  end
  if not name and list[1] and not list[1].is_right then list[1].priority = ESSENTIAL end -- it labels the rows
  keep_identity(list, name)
  for _, brief in ipairs(list) do
    brief.priority = brief.messages and math.huge or brief.column.priority or brief.priority
  end
  if name then colour_names(list, name) end
  return leading_first(list, name and name.priority >= ESSENTIAL and name or nil)
end

return briefs
