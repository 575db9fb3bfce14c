-- Shares a terminal's width among columns, and leaves out those that matter least.
local briefs = require("kscript.report.table.briefs")
local text_lines = require("kscript.base.text_lines")
local util = require("kscript.base.util")

local widths = {}

local GAP = 2
local NARROWEST = 8 -- that a column of text is made
local NARROWEST_NAME = 16 -- before other columns are left out for it
-- The shares of the terminal that a long column gets before less important ones are given any.
local NAME_SHARE = 0.25
local TEXT_SHARE = 0.45
local ESSENTIAL_SHARE = 0.6
local PICK_WIDTH = 35 -- two changed params; the few picks with more take a second line

---@alias ks.Widths table<ks.Brief, integer> of the columns that are shown

---@param title string
---@param texts string[]
---@return integer
function widths.widest(title, texts)
  local width = text_lines.width(title)
  for _, text in ipairs(texts) do
    width = math.max(width, text_lines.width(text))
  end
  return width
end

---@param chosen ks.Widths
---@param width integer
---@return integer # how much of the width they leave; it is negative if they do not fit
function widths.spare(chosen, width)
  local spare = width + GAP
  for _, taken in pairs(chosen) do
    spare = spare - taken - GAP
  end
  return spare
end

---@param brief ks.Brief
---@return integer # the width at which nothing is shortened or wrapped
local function whole_width(brief)
  return widths.widest(brief.title, brief.texts)
end

---@param brief ks.Brief
---@param limit number
---@return integer # its whole width, or as near to the limit as it can be narrowed
local function narrowed(brief, limit)
  if brief.is_right or brief.messages then return whole_width(brief) end
  return math.min(whole_width(brief), math.max(math.floor(limit), text_lines.width(brief.title)))
end

---@param brief ks.Brief
---@param width integer
---@return integer
local function fair_width(brief, width)
  if brief.is_name then return narrowed(brief, math.max(NAME_SHARE * width, NARROWEST_NAME)) end
  if brief.column.field == "pick" then return narrowed(brief, math.min(TEXT_SHARE * width, PICK_WIDTH)) end
  local share = brief.priority >= briefs.ESSENTIAL and ESSENTIAL_SHARE or TEXT_SHARE
  return narrowed(brief, share * width)
end

---Narrows the widest columns of text until all fit. If they never do, the last one is left out.
---@param essential ks.Brief[] the most important first
---@param width integer
---@return ks.Widths
local function squeeze(essential, width)
  if #essential == 1 then return { [essential[1]] = math.min(fair_width(essential[1], width), width) } end
  local fair = {}
  local limit = NARROWEST
  for _, brief in ipairs(essential) do
    fair[brief] = fair_width(brief, width)
    limit = math.max(limit, math.min(fair[brief], width))
  end
  if widths.spare(fair, width) >= 0 then return fair end
  for tried = limit, NARROWEST, -1 do
    local chosen = {}
    for brief, most in pairs(fair) do
      chosen[brief] = math.min(most, narrowed(brief, tried))
    end
    if widths.spare(chosen, width) >= 0 then return chosen end
  end
  return squeeze({ table.unpack(essential, 1, #essential - 1) }, width)
end

---@param list ks.Brief[]
---@param width integer
---@return ks.Widths
function widths.choose(list, width)
  local ranked = util.sorted_by(list, function(brief)
    return -brief.priority
  end)
  local essential = util.filter(ranked, function(brief)
    return brief == ranked[1] or brief.priority >= briefs.ESSENTIAL
  end)
  local chosen = squeeze(essential, width)
  for _, brief in ipairs(ranked) do
    local wanted = fair_width(brief, width)
    if not chosen[brief] and wanted + GAP <= widths.spare(chosen, width) then chosen[brief] = wanted end
  end

  -- What is left goes first to the columns that would wrap, and then to names.
  local names_last = util.sorted_by(ranked, function(brief)
    return brief.is_name and 1 or 0
  end)
  for _, brief in ipairs(names_last) do
    if chosen[brief] then chosen[brief] = math.min(whole_width(brief), chosen[brief] + widths.spare(chosen, width)) end
  end
  return chosen
end

return widths
