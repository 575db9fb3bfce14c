-- Values as the REPL prints them.
local config = require("kscript.data.config")
local help = require("kscript.repl.help")
local layout = require("kscript.data.layout")
local tabulate = require("kscript.report.table")
local util = require("kscript.base.util")

local show = {}

local WIDTH, MOST_ITEMS, MOST_ROWS, DEPTH = 100, 40, 20, 3
local EDGE = 3 -- elements shown at each end of a buffer's row, and rows at each end of a buffer
local SMALL_SPACE = 100000 -- combinations that can be counted at once

---@param count integer
---@return (integer|false)[] # the indices to show, from 0, with false for the gap
local function edges(count)
  local indices = {}
  for i = 0, count <= 2 * EDGE + 2 and count - 1 or 2 * EDGE do
    local is_whole = count <= 2 * EDGE + 2
    indices[i + 1] = (is_whole or i < EDGE) and i or i > EDGE and count - 1 - 2 * EDGE + i
  end
  return indices
end

---@param buffer ks.Buffer
---@return string
local function buffer_title(buffer)
  local name, where = rawget(buffer, "name"), buffer.on_host and "array" or "buffer"
  local is_dense = table.concat(buffer.strides, " ") == table.concat(layout.dense_strides(buffer.shape), " ")
  return ("%s%s %s [%s]%s"):format(name and util.printable(name) .. ": " or "", buffer.dtype, where,
    table.concat(buffer.shape, " x "), is_dense and "" or ", strides " .. table.concat(buffer.strides, ", "))
end

---@param buffer ks.Buffer
---@return string # its corners, with a row for each index but the last
local function buffer_text(buffer)
  local shape, lines = buffer.shape, { buffer_title(buffer) }
  local columns = shape[#shape] or 1
  for _, row in ipairs(buffer.count > 0 and edges(buffer.count // columns) or {}) do
    local cells = util.map(row and edges(columns) or { false }, function(column)
      local value = column and buffer:get(table.unpack(layout.indices(shape, row * columns + column)))
      return ("%11s"):format(not column and "..." or math.type(value) == "float" and ("%.5g"):format(value) or value)
    end)
    table.insert(lines, table.concat(cells, " "))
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
  return table.concat(util.map(space.axes, function(axis)
    local values = table.concat(util.map(axis.values, config.text_of), " ", 1, math.min(#axis.values, 16))
    return "\n  " .. util.printable(("%s: %s%s"):format(axis.name, values, #axis.values > 16 and " ..." or ""))
  end))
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
  facts[#facts + 1] = kernel.bytes and ("%.4g MB a call"):format(kernel.bytes / 1e6)
  local default = config.format(kernel.default or {}):gsub("^.", "; default %0")
  return ("%s\n%s\n%s%s"):format(kernel_title(kernel), util.printable(table.concat(facts, ", ")),
    util.printable(space_title(kernel.space) .. default), axes_text(kernel.space))
end

---@param r ks.Result|ks.Timed
---@return string
local function result_line(r)
  local parts = {}
  parts[#parts + 1] = r.config and next(util.plain(r.config)) and config.format(r.config) or nil
  parts[#parts + 1] = r.time_us and ("%.2f us"):format(r.time_us)
    .. (r.interval_us and (" (%.2f-%.2f)"):format(table.unpack(r.interval_us)) or "")
  parts[#parts + 1] = r.gbps and ("%.0f GB/s"):format(r.gbps)
  parts[#parts + 1] = r.tflops and ("%.1f TFLOP/s"):format(r.tflops)
  parts[#parts + 1] = r.regs and r.regs .. " regs"
  parts[#parts + 1] = (r.spills or 0) > 0 and r.spills .. " bytes spilled" or nil
  parts[#parts + 1] = r.origin == "recording" and "recorded" or r.origin == "store" and "stored" or nil
  parts[#parts + 1] = r.status and tabulate.status(r) or ("%s, %s"):format(r.timer, util.counted(r.samples, "sample"))
    .. (r.flags and r.flags[1] and (" [%s]"):format(table.concat(r.flags, ", ")) or "")
  return util.printable(table.concat(parts, "  "))
end

---What stands for each kind of object on one line.
---@type table<string, fun(value: any): string>
local LINES = {
  Buffer = buffer_title,
  Kernel = kernel_title,
  Space = space_title,
  Result = result_line,
  Timed = result_line,
  Device = function(d)
    local form = "%s (%s): %d SMs, %.0f GiB, %.0f MiB of L2"
    return form:format(d.name, d.arch, d.sm_count, d.memory / 2 ^ 30, d.l2_bytes / 2 ^ 20)
      .. (d.peak_gbps and (", %.0f GB/s at peak"):format(d.peak_gbps) or "")
  end,
  Program = function(program)
    local names = program:names()
    return "a program" .. (names[1] and " with " .. table.concat(names, ", ") or "")
  end,
  Function = function(f)
    return ("kernel %s: %s regs, %s bytes of shared memory"):format(f.name, f.regs, f.shared)
  end,
  Argument = function(a)
    return a.kind == "scalar" and ("ks.%s(%s)"):format(a.dtype, a.value)
      or a.kind == "buffer" and ("ks.%s %s [%s]"):format(a.role, a.dtype, table.concat(a.shape, " x "))
      or "ks." .. a.kind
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

---And when it is all that is printed.
---@type table<string, fun(value: any): string>
local WHOLES = {
  Buffer = buffer_text,
  Kernel = kernel_text,
  Space = function(space)
    return space_title(space) .. axes_text(space)
  end,
}

---The columns for a list of each kind, and how many of its rows are shown.
local TABLES = {
  Result = { MOST_ROWS, "config", "time_us", "interval_us", "gbps", "tflops", "regs", "spills", "status" },
  Verdict = { math.huge, "key", "default_us", "pick", "pick_us", "speedup", "outcome", "name" },
  Kernel = { math.huge, "name", "calls", "shape", {
    title = "key",
    value = function(kernel)
      return util.short_key(kernel.key)
    end,
  } },
}

---@param list any[]
---@return string? # a numbered table, if they are all of one kind that has one
local function table_text(list)
  local class = help.class_of(list[1])
  local alike = TABLES[class] and util.filter(list, function(item)
    return help.class_of(item) == class
  end)
  if not alike or #alike < #list then return nil end
  local rows, numbers = table.move(list, 1, math.min(#list, TABLES[class][1]), 1, {}), 0
  local number = {
    title = "",
    value = function()
      numbers = numbers + 1
      return numbers
    end,
  }
  return tabulate.text(rows, { number, table.unpack(TABLES[class], 2) })
    .. (#rows < #list and ("\n... and %d more"):format(#list - #rows) or "")
end

---@param value any
---@param indent string
---@param depth integer
---@return string # as Lua would write it, where it can be
local function nested(value, indent, depth)
  local class = help.class_of(value)
  if LINES[class] then return LINES[class](value) end
  if type(value) == "string" then
    return util.printable((("%q"):format(#value > WIDTH and value:sub(1, WIDTH) .. "..." or value):gsub("\n", "n")))
  end
  if type(value) ~= "table" or (getmetatable(value) or {}).__tostring then return tostring(value) end
  local keys, items = util.sorted_keys(value), {}
  if #keys == 0 then return "{}" end
  if depth > DEPTH then return "{ ... }" end
  for i = 1, math.min(#keys, MOST_ITEMS) do
    local key = keys[i]
    local label = key == i and "" or type(key) == "string" and key:find("^[%a_][%w_]*$") and key .. " = "
      or ("[%s] = "):format(nested(key, indent, DEPTH + 1))
    items[i] = label .. nested(value[key], indent .. "  ", depth + 1)
  end
  items[#items + 1] = #keys > MOST_ITEMS and ("... and %d more"):format(#keys - MOST_ITEMS) or nil
  local line = "{ " .. table.concat(items, ", ") .. " }"
  if #indent + #line <= WIDTH and not line:find("\n") then return line end
  return ("{\n  %s%s,\n%s}"):format(indent, table.concat(items, ",\n  " .. indent), indent)
end

---@param value any
---@return string
local function whole(value)
  local class = help.class_of(value)
  if WHOLES[class] then return WHOLES[class](value) end
  if type(value) == "function" then return help.of_function(value) or tostring(value) end
  if type(value) == "string" then
    if value:find("\0", 1, true) then return ("(%s of binary data)"):format(util.counted(#value, "byte")) end
    -- ks.table makes its titles bold.
    return (value:gsub("\n$", ""):gsub("\27%[[01]m", ""):gsub("[^\n\t]+", util.printable))
  end
  return not class and util.is_list(value) and table_text(value) or nested(value, "", 1)
end

---@param values { n: integer, [integer]: any }
---@return string
function show.values(values)
  local texts, count = {}, values.n
  while count > 1 and values[count] == nil do
    count = count - 1
  end
  for i = 1, count do
    texts[i] = whole(values[i])
  end
  return table.concat(texts, table.concat(texts):find("\n") and "\n" or "\t")
end

return show
