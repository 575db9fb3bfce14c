-- Changes the text of another tuner's recording before it is parsed: lightens it, and repairs it.
local mending = {}

---Most of a Kernel Tuner cache is each config's samples, which are slow to parse and are not used.
---@param contents string
---@return string
function mending.lightened(contents)
  if not contents:find('"tune_params_keys"', 1, true) then return contents end
  local parts, at = {}, 1
  while true do
    local _, opening = contents:find('"times": [', at, true)
    local closing = opening and contents:find("]", opening, true)
    if not (opening and closing) then break end
    local newline = contents:sub(opening, closing):find("\n", 1, true) -- keep those, for line numbers
    parts[#parts + 1], at = contents:sub(at, newline and closing - 1 or opening), closing
  end
  return table.concat(parts) .. contents:sub(at)
end

---Texts that may be valid JSON where a file that Python wrote, or left unfinished, is not.
---@param contents string
---@return { text: string, warning: string? }[]
function mending.repairs(contents)
  local finite, count = contents, 0
  for _, word in ipairs({ "NaN", "-?Infinity" }) do
    if contents:find(word:match("%a+"), 1, true) then
      local found
      finite, found = finite:gsub("([:,%[]%s*)" .. word .. "%f[%s,%]}]", "%1null")
      count = count + found
    end
  end
  local repairs = { count > 0 and { text = finite } or nil }
  if not finite:find('"tune_params_keys"', 1, true) then return repairs end
  -- Kernel Tuner appends a line and a comma for each config, and closes the braces when it ends.
  local function closed(start)
    local last = #start
    while start:find("^[%s,]", last) and last > 0 do
      last = last - 1
    end
    return start:sub(1, last) .. "}}"
  end
  table.insert(repairs, { text = closed(finite) })
  local last_line = finite:reverse():find("\n", 1, true)
  local warning = "its last line is cut short, and was left out"
  repairs[#repairs + 1] = last_line and { text = closed(finite:sub(1, -last_line)), warning = warning }
  return repairs
end

return mending
