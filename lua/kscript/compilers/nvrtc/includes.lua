-- Gathers a CUDA source with the user's headers, so that a build is plain data and its cache key
-- covers them all. A param's macro could break a toolkit header that uses the same name, so such a header is
-- included through a shield: a small header that undefines those macros, includes it, and defines them again.
local core = require("kscript.core")
local cpp_text = require("kscript.compilers.cpp.text")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local includes = {}

---@class ks.CudaSource
---@field name string
---@field main string a hash
---@field headers table<string, string> hashes, by the name that includes them
---@field prelude string[] toolkit headers that the source starts with
---@field shielded string[] toolkit headers included anywhere else
---@field folders string[] where the user's headers were looked for
---@field computed? boolean it has `#include MACRO`, so only a compile shows all of its headers
---@field blobs table<string, string>
---@field texts string[] the source and its headers as they were written
---@field paths string[] the file of each of those

---@return table<string, string> # stand-ins for the host headers that NVRTC lacks, by name
includes.compat = util.once(function()
  local headers = core.embedded("core/compat/")
  for _, name in ipairs({ "assert", "float", "limits", "math", "stddef", "stdint", "stdio", "stdlib", "string" }) do
    headers["c" .. name] = ("#include <%s.h>\n"):format(name)
  end
  for _, name in ipairs({ "array", "limits", "tuple", "type_traits", "utility" }) do
    headers[name] = ("#include <cuda/std/%s>\nnamespace std { using namespace cuda::std; }\n"):format(name)
  end
  return headers
end)

---@param header string
---@return string
function includes.shield_name(header)
  return "kscript-shield-" .. header:gsub("/", "+")
end

---@param source ks.CudaSource
---@param text string
---@return string hash
local function keep(source, text)
  local hash = core.hash(text)
  source.blobs[hash] = text
  return hash
end

local rewrite

---@param source ks.CudaSource
---@param path string
---@return string # the name to include it by: one that no file on disk has, or the compiler would prefer that
local function add_header(source, path)
  local name = "kscript-header-" .. core.hash(path)
  if not source.headers[name] then
    source.headers[name] = "being read" -- so that headers that include each other are read once
    local text, reason = files.read_text(path)
    if not text then errors.input("cannot read the header %s", reason) end
    table.insert(source.texts, text)
    table.insert(source.paths, path)
    local rewritten = rewrite(source, text, files.parent(path), false)
    source.headers[name] = keep(source, includes.line_marker(path) .. rewritten)
  end
  return name
end

---@param path string
---@return string # makes the compiler's messages name this file
function includes.line_marker(path)
  local escaped = path:gsub('[\\"]', "\\%0"):gsub("%c", "?")
  return ('#line 1 "%s"\n'):format(escaped)
end

---Adds what one #include names to the source.
---@param source ks.CudaSource
---@param folder string of the file that has the #include
---@param opening string the mark before the name: `<`, `"`, or nothing if the name is a macro
---@param name string
---@param is_leading boolean whether only includes of the toolkit's headers come before it in the main file
---@return string? # what replaces the #include, which is empty if it moves to the prelude; nil if it stays
local function add_include(source, folder, opening, name, is_leading)
  if opening == "" then
    source.computed = true
    return nil
  end
  local beside = opening == '"' and files.find_in({ folder }, name)
  local own = beside or files.find_in(source.folders, name)
  if own then return ('#include "%s"'):format(add_header(source, own)) end
  local is_in_toolkit = includes.compat()[name] or files.find_in(toolkit.compiler().includes, name)
  if not is_in_toolkit then return nil end
  if is_leading then
    table.insert(source.prelude, name)
    return ""
  end
  if not util.find(source.shielded, name) then table.insert(source.shielded, name) end
  return ('#include "%s"'):format(includes.shield_name(name))
end

---Points each include at what was gathered for it, keeping every line where it is.
---@param source ks.CudaSource
---@param text string
---@param folder string
---@param is_main boolean
---@return string
function rewrite(source, text, folder, is_main)
  local code = cpp_text.without_comments(text)
  local parts = {}
  local copy_from = 1
  local is_leading = is_main
  for start, opening, name, stop in code:gmatch(cpp_text.INCLUDE) do
    is_leading = is_leading and code:find("%S", copy_from) == start
    local replacement
    -- An #include that does not start its line is inside a string or a macro.
    if cpp_text.starts_line(code, start --[[@as integer]]) then
      replacement = add_include(source, folder, opening, name, is_leading)
    end
    if replacement then
      table.insert(parts, text:sub(copy_from, start - 1) .. replacement)
      copy_from = stop
    end
    is_leading = replacement == ""
  end
  return table.concat(parts) .. text:sub(copy_from)
end

---@param log string NVRTC's
---@return string? # the header that it could not find
function includes.missing_header(log)
  return log:match('not open source file "(.-)"')
end

---Adds one of the user's headers under the very name that the compiler will ask for.
---@param source ks.CudaSource
---@param name string
---@param folder? string of the file that names it
---@return boolean # whether there is such a file, and it was not there yet
function includes.add_by_name(source, name, folder)
  local path = files.find_in(util.extend({ folder }, source.folders), name)
  if not path or source.headers[name] then return false end
  source.headers[name] = keep(source, ('#include "%s"\n'):format(add_header(source, path)))
  return true
end

---@param path string the source's name; its folder is searched first
---@param text string
---@param folders string[] more to search
---@return ks.CudaSource
function includes.gather(path, text, folders)
  local source = { name = path, headers = {}, prelude = {}, shielded = {}, blobs = {}, texts = { text } }
  source.paths = { path }
  local folder = files.parent(path)
  source.folders = util.extend({ folder }, folders)
  local rewritten = rewrite(source, text, folder, true)
  source.main = keep(source, rewritten)
  return source
end

return includes
