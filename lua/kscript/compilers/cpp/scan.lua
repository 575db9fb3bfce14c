-- What the text of a CUDA source shows: where it overrides a param's macro, and whether its kernels take structs.
local cpp_text = require("kscript.compilers.cpp.text")
local util = require("kscript.base.util")

local scan = {}

-- Each captures the name of a struct or a class where it is defined, or where a typedef of one ends.
local STRUCT_NAMES = { "struct%s+([%w_]+)%s*[:{]", "class%s+([%w_]+)%s*[:{]", "}%s*([%w_]+)%s*;" }

---@param texts table<string, string> by path
---@return boolean # whether a kernel's declaration names a struct of the source's own
local function mentions_structs(texts)
  local is_struct = {}
  local declarations = {}
  for _, text in pairs(texts) do
    local code = text:gsub("alignas%s*%b()", ""):gsub("__align__%s*%b()", "")
    for _, pattern in ipairs(STRUCT_NAMES) do
      for name in code:gmatch(pattern) do
        is_struct[name] = true
      end
    end
    for declaration in code:gmatch("__global__[^{;]*") do
      table.insert(declarations, declaration)
    end
  end
  for word in table.concat(declarations, " "):gmatch("[%a_][%w_]*") do
    if is_struct[word] then return true end
  end
  return false
end

---The compiler warns of a second #define, but not of one that follows an #undef.
---@param texts table<string, string> by path
---@return table<string, string> # for each name that the source undefines and defines again, the #define's place
local function find_redefinitions(texts)
  local places = {}
  for path, text in pairs(texts) do
    local undefined = {}
    local number = 0
    for line in text:gmatch("[^\n]*\n?") do
      number = number + 1
      local directive, name = line:match("^%s*#%s*(%a+)%s+([%w_]+)")
      if directive == "undef" then undefined[name] = true end
      if directive == "define" and undefined[name] then places[name] = ("%s:%d"):format(path, number) end
    end
  end
  return places
end

---@class ks.Scan
---@field has_structs boolean
---@field redefined table<string, string>

---@param source { paths: string[], texts: string[] } the user's files
---@return ks.Scan
function scan.source(source)
  local texts = {}
  for i, path in ipairs(source.paths) do
    texts[path] = cpp_text.without_comments(source.texts[i])
  end
  return { has_structs = mentions_structs(texts), redefined = find_redefinitions(texts) }
end

---@param build ks.Build
---@param log string of a compile that worked
---@param redefinitions table<string, string>
---@return string[] # a warning for each of the build's macros that the source gives a value of its own
function scan.overridden(build, log, redefinitions)
  local places = util.merge(redefinitions)
  for path, line, name in log:gmatch('([^\n]*)%((%d+)%): warning[^\n]*redefinition of macro "([%w_]+)"') do
    places[name] = ("%s:%s"):format(path, line)
  end
  for path, line, name in log:gmatch("([^\n:]*):(%d+):[%d:]* warning: [\"']([%w_]+)[\"'][^\n]* redefined") do
    places[name] = ("%s:%s"):format(path, line) -- as the host compiler says it, which preprocesses for nvcc
  end
  local warnings = {}
  for _, name in ipairs(util.sorted_keys(places)) do
    if build.request.macros[name] then
      local text = "%s: this #define of %s overrides the module's value; remove it, or put it under #ifndef %s"
      table.insert(warnings, text:format(places[name], name, name))
    end
  end
  return warnings
end

return scan
