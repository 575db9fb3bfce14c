-- Gathers a CUDA source with the user's headers, so that a build is plain data and its cache key
-- covers them all. Includes of the toolkit's headers are redirected through shields, which hide
-- the macros made from params.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")
local uv = require("luv")

local includes = {}

---@class ks.CudaSource
---@field name string
---@field main string a hash
---@field headers table<string, string> hashes, by the name that includes them
---@field prelude string[] toolkit headers that the source starts with
---@field shielded string[] toolkit headers included anywhere else
---@field folders string[] where the user's headers were looked for
---@field computed? boolean it has `#include MACRO`, so not all of its headers are known
---@field blobs table<string, string>
---@field texts string[] the source and its headers as they were written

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

---@param text string
---@return string # the same text, with spaces where its comments were
function includes.without_comments(text)
  local parts, kept, at = {}, 1, 1
  while true do
    local start = text:find('[/"]', at)
    if not start then return table.concat(parts) .. text:sub(kept) end
    local pair, stop = text:sub(start, start + 1), nil
    if pair == "//" then
      stop = (text:find("\n", start, true) or #text + 1) - 1
    elseif pair == "/*" then
      stop = select(2, text:find("*/", start + 2, true)) or #text
    end
    if stop then
      parts[#parts + 1] = text:sub(kept, start - 1) .. text:sub(start, stop):gsub("[^\n]", " ")
      kept = stop + 1
    end
    at = (stop or select(2, text:find('^"[^"\n]*"', start)) or start) + 1
  end
end

---@param code string
---@param at integer
---@return boolean # whether only blanks come before this place on its line
local function starts_line(code, at)
  repeat
    at = at - 1
  until at == 0 or not code:find("^[ \t]", at)
  return at == 0 or code:sub(at, at) == "\n"
end

---@param folders string[]
---@param name string
---@return string?
local function resolve(folders, name)
  for _, folder in ipairs(folders) do
    local path = files.join(folder, name)
    if files.is_file(path) then return uv.fs_realpath(path) end
  end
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
    source.headers[name] = "being read"
    local text, reason = files.read_text(path)
    if not text then errors.input("cannot read the header %s", reason) end
    table.insert(source.texts, text)
    source.headers[name] = keep(source, includes.line_marker(path) .. rewrite(source, text, files.parent(path), false))
  end
  return name
end

---@param path string
---@return string # makes the compiler's messages name this file
function includes.line_marker(path)
  return ('#line 1 "%s"\n'):format(path:gsub('[\\"]', "\\%0"):gsub("%c", "?"))
end

---Points each include at what was gathered for it, keeping every line where it is.
---@param source ks.CudaSource
---@param text string
---@param folder string
---@param is_main boolean
---@return string
function rewrite(source, text, folder, is_main)
  local code, parts, kept, leading = includes.without_comments(text), {}, 1, is_main and 1
  for start, opening, name, stop in code:gmatch('()#[ \t]*include[ \t]*([<"]?)([^>"\n]*)[>"]?()') do
    local quoted, replacement = opening == '"', nil
    leading = leading and code:find("%S", leading) == start and leading
    local own = opening ~= "" and (quoted and resolve({ folder }, name) or resolve(source.folders, name))
    if not starts_line(code, start --[[@as integer]]) then
      leading = false -- inside a string, or a macro
    elseif own then
      replacement, leading = ('#include "%s"'):format(add_header(source, own)), false
    elseif opening == "" then
      source.computed, leading = true, false
    elseif not (includes.compat()[name] or resolve(toolkit.compiler().includes, name)) then
      leading = false
    elseif leading then
      replacement, leading = "", stop
      table.insert(source.prelude, name)
    else
      replacement = ('#include "%s"'):format(includes.shield_name(name))
      if not util.find(source.shielded, name) then table.insert(source.shielded, name) end
    end
    if replacement then
      parts[#parts + 1], kept = text:sub(kept, start - 1) .. replacement, stop
    end
  end
  return table.concat(parts) .. text:sub(kept)
end

---@param path string the source's name; its folder is searched first
---@param text string
---@param folders string[] more to search
---@return ks.CudaSource
function includes.gather(path, text, folders)
  local source = { name = path, headers = {}, prelude = {}, shielded = {}, blobs = {}, texts = { text } }
  source.folders = util.extend({ files.parent(path) }, folders)
  source.main = keep(source, rewrite(source, text, files.parent(path), true))
  return source
end

return includes
