-- The lines under a table that has a row for each kernel.
local util = require("kscript.base.util")

local footnotes = {}

local MOST_KEYS = 8

---@param keys string[] of the kernels that a note is about
---@return string
local function subject_of(keys)
  if #keys > MOST_KEYS then return #keys .. " kernels" end
  local distinct = {} -- a kernel has one key at all its shapes
  for _, key in ipairs(keys) do
    if not util.find(distinct, key) then table.insert(distinct, key) end
  end
  return table.concat(distinct, ", ")
end

---@param runner { notes: fun(self, kernel: ks.Kernel): string[] }
---@param kernels ks.Kernel[]
---@return string # a line for each distinct note, with the kernels that it is about unless it is all
function footnotes.of_kernels(runner, kernels)
  local notes = {}
  local keys_of = {}
  for _, kernel in ipairs(kernels) do
    for _, note in ipairs(runner:notes(kernel)) do
      if not keys_of[note] then table.insert(notes, note) end
      keys_of[note] = util.extend(keys_of[note] or {}, { util.short_key(kernel.key) })
    end
  end
  local lines = util.map(notes, function(note)
    local is_about_all = #keys_of[note] == #kernels
    local text = is_about_all and note or subject_of(keys_of[note]) .. ": " .. note
    return util.printable("note: " .. text) .. "\n"
  end)
  return table.concat(lines)
end

return footnotes
