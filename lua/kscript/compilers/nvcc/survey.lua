-- Follows the #include lines of a user's sources, without a compiler. The store's keys need the files before anything
-- is compiled. It takes every branch of every #if, and cannot follow an #include of a macro.
local cpp_text = require("kscript.compilers.cpp.text")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local reads = require("kscript.compilers.reads")
local util = require("kscript.base.util")

---@class ks.NvccSurvey
---@field paths string[] real ones, from the module's source on
---@field texts string[] of each of those
---@field hashes table<string, string> by path
---@field own { paths: string[], texts: string[] } those that are not from a library's folder
---@field computed? boolean one of the user's own has `#include MACRO`
---@field foreign string[] the headers that those include from a library or from the system, by the names they use

---@param roots string[] the sources, and the headers that flags include
---@param options ks.NvccOptions
---@return ks.NvccSurvey
return function(roots, options)
  local survey = { paths = {}, texts = {}, hashes = {}, own = { paths = {}, texts = {} } }
  local own_folders = util.extend(util.plain(options.folders), { files.parent(roots[1]) })
  local is_foreign = {}
  local tested = {}

  ---@param path string
  ---@param is_own boolean
  local function visit(path, is_own)
    if survey.hashes[path] then return end
    survey.hashes[path] = reads.hash(path)
    local text, reason = files.read_text(path)
    if not text then return errors.input("cannot read %s", reason) end
    for _, list in ipairs({ survey, is_own and survey.own or nil }) do
      table.insert(list.paths, path)
      table.insert(list.texts, text)
    end
    local code = cpp_text.without_comments(text)
    util.extend(tested, cpp_text.tested_headers(code))
    for _, opening, name in code:gmatch(cpp_text.INCLUDE) do
      if opening == "" then
        survey.computed = survey.computed or is_own
      else
        local beside = opening == '"' and files.find_in({ files.parent(path) }, name)
        local found = beside or files.find_in(own_folders, name)
        local in_library = not found and files.find_in(options.system_folders, name)
        if is_own and not found then is_foreign[name] = true end
        if found or in_library then visit(found or in_library --[[@as string]], is_own and not in_library) end
      end
    end
  end

  for _, root in ipairs(roots) do
    if files.is_file(root) then visit(root, true) end
  end
  for _, name in ipairs(tested) do
    is_foreign[name] = nil -- its shield would make it seem to be there
  end
  survey.foreign = util.filter(util.sorted_keys(is_foreign), function(name)
    return name:find("^[%w_][%w_./+-]*$") and not name:find("..", 1, true)
  end)
  return survey
end
