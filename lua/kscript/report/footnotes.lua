-- The lines under a table that has a row for each kernel.
local names = require("kscript.report.table.names")
local terminal = require("kscript.base.terminal")
local util = require("kscript.base.util")

local footnotes = {}

local MOST_NAMED = 8
local NAME_WIDTH = 25

---A terminal may have no room for a table's keys, so there a kernel goes by its name, shortened as a table does it.
---@param kernels ks.Kernel[]
---@return string[] # what to call each
local function labels_of(kernels)
  local keys = util.map(kernels, function(kernel)
    return util.short_key(kernel.key)
  end)
  if not terminal.width(1) then return keys end
  local whole = util.map(kernels, function(kernel)
    return util.printable(kernel.name)
  end)
  local key_of = {}
  local is_shared = {}
  for i, name in ipairs(whole) do
    key_of[name] = key_of[name] or keys[i]
    if key_of[name] ~= keys[i] then is_shared[name] = true end
  end
  return util.map(names.shorten(whole, NAME_WIDTH), function(name, i)
    return is_shared[whole[i]] and ("%s (%s)"):format(name, keys[i]) or name
  end)
end

---@param labels string[] of the kernels that a note is about
---@return string
local function subject_of(labels)
  if #labels > MOST_NAMED then return #labels .. " kernels" end
  return table.concat(util.distinct(labels), ", ") -- a kernel has one label at all its shapes
end

---@param runner { notes: fun(self, kernel: ks.Kernel): string[] }
---@param kernels ks.Kernel[]
---@return string # a line for each distinct note, with the kernels that it is about unless it is all
function footnotes.of_kernels(runner, kernels)
  local notes = {}
  local labels_by_note = {}
  local labels = labels_of(kernels)
  for i, kernel in ipairs(kernels) do
    for _, note in ipairs(runner:notes(kernel)) do
      if not labels_by_note[note] then table.insert(notes, note) end
      labels_by_note[note] = util.extend(labels_by_note[note] or {}, { labels[i] })
    end
  end
  local lines = util.map(notes, function(note)
    local is_about_all = #labels_by_note[note] == #kernels
    local text = is_about_all and note or subject_of(labels_by_note[note]) .. ": " .. note
    return terminal.wrap(util.printable("note: " .. text)) .. "\n"
  end)
  return table.concat(lines)
end

return footnotes
