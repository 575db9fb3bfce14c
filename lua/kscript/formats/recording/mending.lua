-- Changes the text of another tuner's recording before it is parsed: drops what is not used, and repairs the JSON.
local mending = {}

---@param contents string
---@return boolean
local function is_kernel_tuner_cache(contents)
  return contents:find('"tune_params_keys"', 1, true) ~= nil
end

---Most of a Kernel Tuner cache is each config's samples, which are slow to parse and are not used.
---@param contents string
---@return string # with those lists empty
function mending.without_samples(contents)
  if not is_kernel_tuner_cache(contents) then return contents end
  local parts = {}
  local at = 1
  while true do
    local _, opening = contents:find('"times": [', at, true)
    local closing = opening and contents:find("]", opening, true)
    if not (opening and closing) then break end
    -- A list that spans lines is kept, so that errors have the right line numbers.
    local spans_lines = contents:sub(opening, closing):find("\n", 1, true)
    local last_kept = spans_lines and closing - 1 or opening
    parts[#parts + 1] = contents:sub(at, last_kept)
    at = closing
  end
  return table.concat(parts) .. contents:sub(at)
end

---Python writes NaN and Infinity, which JSON does not have.
---@param contents string
---@return string finite with null for each
---@return integer count
local function without_nonfinite(contents)
  local finite = contents
  local count = 0
  for _, pattern in ipairs({ "NaN", "-?Infinity" }) do
    local word = pattern:match("%a+")
    if contents:find(word, 1, true) then -- a plain search is much faster than the replacement
      local found
      finite, found = finite:gsub("([:,%[]%s*)" .. pattern .. "%f[%s,%]}]", "%1null")
      count = count + found
    end
  end
  return finite, count
end

---Kernel Tuner appends a line and a comma for each config, and closes the braces only when it ends.
---@param unfinished string
---@return string
local function with_braces_closed(unfinished)
  local last = #unfinished
  while unfinished:find("^[%s,]", last) and last > 0 do
    last = last - 1
  end
  return unfinished:sub(1, last) .. "}}"
end

---Texts to try in order, for a file that is not valid JSON because Python wrote it or left it unfinished.
---@param contents string
---@return { text: string, warning: string? }[]
function mending.repairs(contents)
  local repairs = {}
  local finite, count = without_nonfinite(contents)
  if count > 0 then table.insert(repairs, { text = finite }) end
  if not is_kernel_tuner_cache(finite) then return repairs end
  table.insert(repairs, { text = with_braces_closed(finite) })
  local newline_from_end = finite:reverse():find("\n", 1, true)
  if newline_from_end then
    local whole_lines = finite:sub(1, -newline_from_end)
    local warning = "its last line is cut short, and was left out"
    table.insert(repairs, { text = with_braces_closed(whole_lines), warning = warning })
  end
  return repairs
end

return mending
