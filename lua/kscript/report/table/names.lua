-- Shortens kernels' names, so that what tells them apart survives.
local text_lines = require("kscript.base.text_lines")
local util = require("kscript.base.util")

local names = {}

local FUSED_PREFIX = "^triton_%l+_fused_+(%a)" -- Inductor's; the operators that follow it say more
local MOST_PASSES = 8 -- each splits the sets of names that still have one short form

---@param name string
---@return string
local function without_prefix(name)
  return (name:gsub(FUSED_PREFIX, "%1"))
end

---@param name string
---@param width integer
---@return string # its start and its last word, which is often a number that only this kernel has
local function cut_middle(name, width)
  local last_word = name:match("[^%w][%w]*$") or ""
  local tail = text_lines.width(last_word)
  if tail < 2 or tail > width // 2 then tail = width // 3 end
  return text_lines.cut(name, width, tail)
end

---@param group string[] two or more different names
---@return integer # how many characters they all start with
local function shared_start(group)
  local first = text_lines.characters(group[1])
  local count = #first
  for _, name in ipairs(group) do
    local characters = text_lines.characters(name)
    local same = 0
    while same < count and characters[same + 1] == first[same + 1] do
      same = same + 1
    end
    count = same
  end
  return count
end

---@param name string
---@param shared integer how many characters it has in common with those that it must differ from
---@param width integer
---@return string # its start, and the word in which it first differs
local function around_difference(name, shared, width)
  local characters = text_lines.characters(name)
  if #characters <= width then return name end
  local from = shared + 1
  while from > 1 and shared - from < width // 4 and characters[from - 1]:find("^%w") do
    from = from - 1
  end
  if from <= width // 3 + 3 then return text_lines.cut(name, width) end
  local rest = table.concat(characters, "", from)
  local head = math.max(width // 3, width - text_lines.width(".." .. rest))
  return text_lines.cut(table.concat(characters, "", 1, head) .. ".." .. rest, width)
end

---@param distinct string[]
---@param short table<string, string>
---@return string[][] # the sets of names that have one short form
local function clashes(distinct, short)
  local groups = util.grouped_by(distinct, function(name)
    return short[name]
  end)
  return util.filter(groups, function(group)
    return #group > 1
  end)
end

---@param list string[]
---@param width integer
---@return string[] # each no wider than that
function names.shorten(list, width)
  local short = {}
  local all_fit = true
  for _, name in ipairs(list) do
    short[name] = cut_middle(without_prefix(name), width)
    if text_lines.width(name) > width then all_fit = false end
  end
  if all_fit then return list end

  local distinct = util.sorted_keys(short)
  for _ = 1, MOST_PASSES do
    local groups = clashes(distinct, short)
    if not groups[1] then break end
    for _, group in ipairs(groups) do
      local forms = util.map(group, without_prefix)
      if forms[1] == forms[2] then forms = group end
      local shared = shared_start(forms)
      for i, name in ipairs(group) do
        short[name] = around_difference(forms[i], shared, width)
      end
    end
  end
  return util.map(list, function(name)
    return short[name]
  end)
end

return names
