-- Turns what was typed into a function.
local entry = {}

local CHUNK_NAME = "=input"

---A local would be gone by the next entry, so one that an entry starts with becomes a global.
---@param text string
---@return string
local function without_local(text)
  local rest = text:match("^%s*local%s(.*)")
  if not rest then return text end
  local gives_value = rest:find("^%s*function%s") or rest:find("^[^=\n]*=")
  if not gives_value then return text end
  local without_attribute = rest:gsub("^([%w_,%s]*)<%s*%a+%s*>", "%1") -- a global cannot be <const> or <close>
  return without_attribute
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
  local expression, expression_failure = try("return " .. text)
  if expression and is_quiet then return function() expression() end end
  if expression then return expression end
  local code = without_local(text)
  local name, value = code:match("^%s*([%a_][%w_]*)%s*=(.*)")
  if name and not is_quiet and try("return " .. value) then
    local echoing = try(code .. "\nreturn " .. name)
    if echoing then return echoing end
  end
  local chunk, failure = try(code)
  if chunk then return chunk end
  local is_unfinished_statement = tostring(failure):find("<eof>$") ~= nil
  local is_unfinished_expression = tostring(expression_failure):find("near <eof>$") ~= nil
  return nil, failure, is_unfinished_statement or is_unfinished_expression
end

return entry
