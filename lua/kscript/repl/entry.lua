-- Turns what was typed into a function.
local entry = {}

local CHUNK_NAME = "=input"

---A local would be gone by the next entry, so one that an entry starts with becomes a global.
---@param text string
---@return string
local function without_local(text)
  local rest = text:match("^%s*local%s(.*)")
  if not rest or not (rest:find("^%s*function%s") or rest:find("^[^=\n]*=")) then return text end
  return (rest:gsub("^([%w_,%s]*)<%s*%a+%s*>", "%1"))
end

---An expression gives its values. So does an assignment to one name, unless it ends with a semicolon.
---@param text string
---@param globals table
---@return function? chunk
---@return string? failure
---@return boolean? is_unfinished more lines could complete it
function entry.compile(text, globals)
  local function try(code)
    return load(code, CHUNK_NAME, "t", globals)
  end
  local is_quiet = text:find(";%s*$")
  local expression, as_expression = try("return " .. text)
  if expression and is_quiet then return function() expression() end end
  if expression then return expression end
  local code = without_local(text)
  local name, value = code:match("^%s*([%a_][%w_]*)%s*=(.*)")
  local echoing = name and not is_quiet and try("return " .. value) and try(code .. "\nreturn " .. name)
  if echoing then return echoing end
  local chunk, failure = try(code)
  if chunk then return chunk end
  return nil, failure, tostring(failure):find("<eof>$") ~= nil or tostring(as_expression):find("near <eof>$") ~= nil
end

return entry
