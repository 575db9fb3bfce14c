-- Values as the REPL prints them.
local config = require("kscript.data.config")
local help = require("kscript.repl.help")
local layout = require("kscript.data.layout")
local metrics = require("kscript.metrics")
local tabulate = require("kscript.report.table")
local terminal = require("kscript.base.terminal")
local text_lines = require("kscript.base.text_lines")
local util = require("kscript.base.util")

local show = {}

local WIDTH = 100
local DEPTH = 3 -- levels of nested tables that are shown
local MOST_ITEMS = 40 -- of a Lua table
local MOST_ROWS = 20 -- of a list of results
local MOST_VALUES = 16 -- of a param
local EDGE = 3 -- elements shown at each end of a buffer's row, and rows at each end of a buffer
local SMALL_SPACE = 100000 -- combinations that can be counted at once

---@param count integer
---@return (integer|false)[] # the indices to show, from 0, with false for the gap
local function edges(count)
  local indices = {}
  if count <= 2 * EDGE + 2 then
    for i = 1, count do
      indices[i] = i - 1
    end
    return indices
  end
  for i = 0, EDGE - 1 do
    table.insert(indices, i)
  end
  table.insert(indices, false)
  for i = count - EDGE, count - 1 do
    table.insert(indices, i)
  end
  return indices
end

---@param buffer ks.Buffer
---@return string
local function buffer_title(buffer)
  local name = rawget(buffer, "name")
  local kind = buffer.on_host and "array" or "buffer"
  local title = ("%s %s [%s]"):format(buffer.dtype, kind, table.concat(buffer.shape, " x "))
  if name then title = util.printable(name) .. ": " .. title end
  local strides = table.concat(buffer.strides, ", ")
  local dense_strides = table.concat(layout.dense_strides(buffer.shape), ", ")
  if strides ~= dense_strides then title = title .. ", strides " .. strides end
  return title
end

---@param value any
---@return string
local function cell(value)
  if math.type(value) == "float" then value = ("%.5g"):format(value) end
  return ("%11s"):format(value)
end

---@param buffer ks.Buffer
---@param row integer from 0
---@param columns integer
---@return string
local function row_text(buffer, row, columns)
  local cells = util.map(edges(columns), function(column)
    if not column then return cell("...") end
    local indices = layout.indices(buffer.shape, row * columns + column)
    return cell(buffer:get(table.unpack(indices)))
  end)
  return table.concat(cells, " ")
end

---@param buffer ks.Buffer
---@return string # its corners, with a row for each index but the last
local function buffer_text(buffer)
  local lines = { buffer_title(buffer) }
  if buffer.count == 0 then return lines[1] end
  local columns = buffer.shape[#buffer.shape] or 1
  for _, row in ipairs(edges(buffer.count // columns)) do
    table.insert(lines, row and row_text(buffer, row, columns) or cell("..."))
  end
  return table.concat(lines, "\n")
end

---@param space ks.Space
---@return string
local function space_title(space)
  if space.combinations > SMALL_SPACE then return ("a space of %.6g combinations"):format(space.combinations) end
  return "a space of " .. util.counted(space:size(), "config")
end

---@param space ks.Space
---@return string
local function axes_text(space)
  local lines = util.map(space.axes, function(axis)
    local texts = util.map(axis.values, config.text_of)
    local values = table.concat(texts, " ", 1, math.min(#axis.values, MOST_VALUES))
    if #axis.values > MOST_VALUES then values = values .. " ..." end
    return "\n  " .. util.printable(("%s: %s"):format(axis.name, values))
  end)
  return table.concat(lines)
end

---@param kernel ks.Kernel
---@return string
local function kernel_title(kernel)
  return util.printable(("%s  %s  %s"):format(kernel.name, util.short_key(kernel.key), config.format(kernel.shape)))
end

---@param kernel ks.Kernel
---@return string
local function kernel_text(kernel)
  if kernel.unsupported then return kernel_title(kernel) .. "\nnot run: " .. util.printable(kernel.unsupported) end
  local facts = { tostring(kernel.meta.category or "kernel"), util.counted(kernel.calls, "call") }
  if kernel.bytes then table.insert(facts, ("%.4g MB a call"):format(kernel.bytes / 1e6)) end
  local facts_line = util.printable(table.concat(facts, ", "))
  local default = config.format(kernel.default or {})
  local space_line = space_title(kernel.space)
  if default ~= "" then space_line = space_line .. "; default " .. default end
  return ("%s\n%s\n%s%s"):format(kernel_title(kernel), facts_line, util.printable(space_line), axes_text(kernel.space))
end

---@param r ks.Result|ks.Timed one that has a time
---@return string
local function time_text(r)
  local time = ("%.2f us"):format(r.time_us)
  if not r.interval_us then return time end
  return time .. (" (%.2f-%.2f)"):format(table.unpack(r.interval_us))
end

---@param r ks.Result|ks.Timed
---@return string # a result's status, or else how it was timed
local function status_text(r)
  if r.status then return tabulate.status(r) --[[@as string]] end
  local text = ("%s, %s"):format(r.timer, util.counted(r.samples, "sample"))
  if r.flags and r.flags[1] then text = text .. (" [%s]"):format(table.concat(r.flags, ", ")) end
  return text
end

---@param r ks.Result|ks.Timed
---@return string # the fields that --measure added, by their names
local function measured_text(r)
  local texts = util.map(metrics.extra_names_in(r), function(name)
    return ("%s=%.6g"):format(name, r[name])
  end)
  return table.concat(texts, " ")
end

---@param r ks.Result|ks.Timed
---@return string
local function result_line(r)
  local parts = {}
  if r.config and next(util.plain(r.config)) then table.insert(parts, config.format(r.config)) end
  if r.time_us then table.insert(parts, time_text(r)) end
  if r.gbps then table.insert(parts, ("%.0f GB/s"):format(r.gbps)) end
  if r.tflops then table.insert(parts, ("%.1f TFLOP/s"):format(r.tflops)) end
  if r.regs then table.insert(parts, r.regs .. " regs") end
  if r.spills and r.spills > 0 then table.insert(parts, r.spills .. " bytes spilled") end
  local measured = measured_text(r)
  if measured ~= "" then table.insert(parts, measured) end
  if r.origin == "recording" then table.insert(parts, "recorded") end
  if r.origin == "store" then table.insert(parts, "stored") end
  table.insert(parts, status_text(r))
  return util.printable(table.concat(parts, "  "))
end

---How each kind of object is shown on one line.
---@type table<string, fun(value: any): string>
local LINES = {
  Buffer = buffer_title,
  Kernel = kernel_title,
  Space = space_title,
  Result = result_line,
  Timed = result_line,
  Device = function(d)
    local form = "%s (%s): %d SMs, %.0f GiB, %.0f MiB of L2"
    local line = form:format(d.name, d.arch, d.sm_count, d.memory / 2 ^ 30, d.l2_bytes / 2 ^ 20)
    if d.peak_gbps then line = line .. (", %.0f GB/s at peak"):format(d.peak_gbps) end
    return line
  end,
  Program = function(program)
    local names = program:names()
    if not names[1] then return "a program" end
    return "a program with " .. table.concat(names, ", ")
  end,
  Function = function(f)
    return ("kernel %s: %s regs, %s bytes of shared memory"):format(f.name, f.regs, f.shared)
  end,
  Argument = function(a)
    if a.kind == "scalar" then return ("ks.%s(%s)"):format(a.dtype, a.value) end
    if a.kind == "buffer" then return ("ks.%s %s [%s]"):format(a.role, a.dtype, table.concat(a.shape, " x ")) end
    return "ks." .. a.kind
  end,
  Store = function(store)
    return "the store in " .. store.path
  end,
  Runner = function()
    return "a runner; help(runner) lists its methods"
  end,
  ks = function()
    return "the API; help(ks) lists it"
  end,
}

---How these kinds are shown in full, when they are not inside a table.
---@type table<string, fun(value: any): string>
local WHOLES = {
  Buffer = buffer_text,
  Kernel = kernel_text,
  Space = function(space)
    return space_title(space) .. axes_text(space)
  end,
}

-- With no `field`, it has every param on a terminal too, so that a config can be typed again.
local CONFIG_COLUMN = {
  title = "config",
  priority = 100,
  value = function(r)
    return r.config
  end,
}
local MEASURED_COLUMN = { title = "measured", value = measured_text, priority = 85 }
local KEY_COLUMN = {
  title = "key",
  field = "key",
  value = function(kernel)
    return util.short_key(kernel.key)
  end,
}

---How a list of each kind is shown.
---@type table<string, { columns: any[], most_rows: integer? }>
local TABLES = {
  Result = {
    columns = { CONFIG_COLUMN, "time_us", "interval_us", "gbps", "tflops", "regs", "spills", MEASURED_COLUMN,
      "status" },
    most_rows = MOST_ROWS,
  },
  Verdict = { columns = { "key", "default_us", "pick", "pick_us", "speedup", "outcome", "name" } },
  Kernel = { columns = { "name", "calls", "shape", KEY_COLUMN } },
}

---@return table # a column that numbers the rows from 1
local function number_column()
  local count = 0
  return {
    title = "",
    priority = 100,
    value = function()
      count = count + 1
      return count
    end,
  }
end

---@param list any[]
---@return string? # a numbered table, if they are all of one kind that has one
local function table_text(list)
  local class = help.class_of(list[1])
  local form = TABLES[class]
  if not form then return nil end
  local alike = util.filter(list, function(item)
    return help.class_of(item) == class
  end)
  if #alike < #list then return nil end
  local shown = math.min(#list, form.most_rows or #list)
  local rows = table.move(list, 1, shown, 1, {})
  local text = tabulate.listing(rows, { number_column(), table.unpack(form.columns) })
  if shown < #list then text = text .. ("\n... and %d more"):format(#list - shown) end
  return text
end

---@param text string
---@return string # in quotes and on one line, and cut short if it is long
local function quoted(text)
  if #text > WIDTH then text = text:sub(1, WIDTH) .. "..." end
  local literal = ("%q"):format(text):gsub("\n", "n") -- %q has already put a backslash before each new line
  return util.printable(literal)
end

---@param value any
---@param indent string
---@param depth integer
---@return string # as Lua would write it, where it can be
local function nested(value, indent, depth)
  local class = help.class_of(value)
  if LINES[class] then return LINES[class](value) end
  if type(value) == "string" then return quoted(value) end
  if type(value) ~= "table" then return tostring(value) end
  local meta = getmetatable(value)
  if meta and meta.__tostring then return tostring(value) end
  local keys = util.sorted_keys(value)
  if #keys == 0 then return "{}" end
  if depth > DEPTH then return "{ ... }" end
  local items = {}
  for i = 1, math.min(#keys, MOST_ITEMS) do
    local key = keys[i]
    local label
    if key == i then
      label = ""
    elseif type(key) == "string" and key:find("^[%a_][%w_]*$") then
      label = key .. " = "
    else
      label = ("[%s] = "):format(nested(key, indent, DEPTH + 1))
    end
    items[i] = label .. nested(value[key], indent .. "  ", depth + 1)
  end
  if #keys > MOST_ITEMS then table.insert(items, ("... and %d more"):format(#keys - MOST_ITEMS)) end
  local line = "{ " .. table.concat(items, ", ") .. " }"
  if #indent + #line <= WIDTH and not line:find("\n") then return line end
  return ("{\n  %s%s,\n%s}"):format(indent, table.concat(items, ",\n  " .. indent), indent)
end

---@param text string
---@return string # without quotes, and with nothing that a terminal would act on
local function unquoted(text)
  if text:find("\0", 1, true) then return ("(%s of binary data)"):format(util.counted(#text, "byte")) end
  text = text:gsub("\n$", "")
  text = text:gsub("\27%[[01]m", "") -- bold, and its end
  if terminal.width(1) then text = text_lines.without_colour(text) end -- there ks.table uses colours too
  text = text:gsub("[^\n\t]+", util.printable)
  return text
end

---@param value any
---@return string
local function whole(value)
  local class = help.class_of(value)
  if WHOLES[class] then return WHOLES[class](value) end
  if type(value) == "function" then return help.of_function(value) or tostring(value) end
  if type(value) == "string" then return unquoted(value) end
  if not class and util.is_list(value) then
    local text = table_text(value)
    if text then return text end
  end
  return nested(value, "", 1)
end

---@param values { n: integer, [integer]: any }
---@return string
function show.values(values)
  local count = values.n
  while count > 1 and values[count] == nil do
    count = count - 1
  end
  local texts = {}
  for i = 1, count do
    texts[i] = whole(values[i])
  end
  local is_multiline = table.concat(texts):find("\n")
  return table.concat(texts, is_multiline and "\n" or "\t")
end

return show
