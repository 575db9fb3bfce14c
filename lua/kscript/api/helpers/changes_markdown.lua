-- ks.changes_markdown: what ks.changes found, as a comment for a pull request.
local check = require("kscript.api.helpers.check")
local errors = require("kscript.base.errors")
local tabulate = require("kscript.report.table")
local util = require("kscript.base.util")

local FOLDED = "<details><summary>%d the same</summary>\n\n%s\n\n</details>"

---@param changes ks.Changes
---@param columns ks.Columns
---@param heading string Markdown
---@return string # the heading, the warnings and the rows, with those whose verdict is "same" folded
return function(changes, columns, heading)
  if not (type(changes) == "table" and util.is_list(changes.rows) and util.is_list(changes.warnings)) then
    errors.blame("ks.changes_markdown takes what ks.changes returns as its first argument")
  end
  check.type(columns, "table", "ks.changes_markdown's columns")
  check.type(heading, "string", "ks.changes_markdown's heading")

  local changed, same = {}, {}
  for _, row in ipairs(changes.rows) do
    table.insert(row.verdict == "same" and same or changed, row)
  end
  local paragraphs = { heading }
  for _, warning in ipairs(changes.warnings) do
    table.insert(paragraphs, "> Warning: " .. tabulate.escape(warning))
  end
  if changed[1] then table.insert(paragraphs, tabulate.markdown(changed, columns)) end
  if same[1] then table.insert(paragraphs, FOLDED:format(#same, tabulate.markdown(same, columns))) end
  return table.concat(paragraphs, "\n\n") .. "\n"
end
