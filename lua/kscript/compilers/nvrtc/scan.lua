-- What the text of a CUDA source shows: where it overrides a param's macro, and whether its kernels take structs.
local includes = require("kscript.compilers.nvrtc.includes")
local util = require("kscript.base.util")

local scan = {}

---@param build ks.Build
---@return table<string, string> # the user's files without their comments, by path
local function code_of(build)
  local request = build.request
  local main = build.blobs[request.main]
  local code = { [request.name] = includes.without_comments(main) }
  for _, hash in pairs(request.headers) do
    local path, text = build.blobs[hash]:match('^#line 1 "([^\n]*)"\n(.*)')
    code[path] = includes.without_comments(text)
  end
  return code
end

---@param code string
---@param name string
---@return boolean # whether the code defines a struct or a class of this name, or ends a typedef of one with it
local function defines_struct(code, name)
  if code:find("struct%s+" .. name .. "%s*[:{]") then return true end
  if code:find("class%s+" .. name .. "%s*[:{]") then return true end
  return code:find("}%s*" .. name .. "%s*;") ~= nil
end

---@param texts table<string, string> by path
---@return boolean # whether a kernel's declaration names a struct of the source's own
local function mentions_structs(texts)
  local code = ""
  for _, text in pairs(texts) do
    local without_alignment = text:gsub("alignas%s*%b()", ""):gsub("__align__%s*%b()", "")
    code = code .. without_alignment .. "\n"
  end
  for declaration in code:gmatch("__global__[^{;]*") do
    for word in declaration:gmatch("[%a_][%w_]*") do
      if defines_struct(code, word) then return true end
    end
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

---@param build ks.Build
---@return ks.Scan
function scan.source(build)
  local texts = code_of(build)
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
