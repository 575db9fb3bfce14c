-- A row's status as text: the word, its flags, and the gist of its message.
local status = {}

local MESSAGE_WIDTH = 200

---@param message string
---@return string # the line of a compiler's log that matters, and any hint
function status.gist(message)
  local line = ("\n" .. message):match("\n([^\n]-[eE]rror[^\n]*)") or message:match("[^\n]*")
  line = line:gsub("^/[^(]*/", "")
  local cut = utf8.len(line) and utf8.offset(line, MESSAGE_WIDTH + 1)
  if cut and cut <= #line then line = line:sub(1, cut - 1) .. "..." end
  local hint = message:match("\nhint: ([^\n]*)")
  if hint then return ("%s (%s)"):format(line, hint) end
  return line
end

---@param row table
---@return string? # its status, with its flags
function status.brief(row)
  if not (row.status and row.flags and #row.flags > 0) then return row.status end
  return ("%s [%s]"):format(row.status, table.concat(row.flags, ", "))
end

---@param row table
---@return string? # its status, with its flags and the gist of its message
function status.text(row)
  local brief = status.brief(row)
  if not (brief and row.message) then return brief end
  return ("%s: %s"):format(brief, status.gist(row.message))
end

return status
