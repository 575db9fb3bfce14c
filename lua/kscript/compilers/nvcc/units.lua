-- Writes the translation units that nvcc is given. Each defines a config's macros and then includes one of the user's
-- sources, which stays where it is and as it is.
local core = require("kscript.core")
local files = require("kscript.base.files")
local util = require("kscript.base.util")

local units = {}

-- The lines that kscript adds after the source go by this name, so that an error in them is known for what it is.
units.NAMES_FILE = "kscript-names"

---@param path string
---@param text string
local function write(path, text)
  files.make_folders(files.parent(path))
  assert(files.write(path, text))
end

---@param format string
---@param macros table<string, string>
---@return string # a line for each macro: the format, with its name for each @ and its value for $
local function for_each_macro(format, macros)
  local lines = util.map(util.sorted_keys(macros), function(name)
    return format:gsub("[@$]", { ["@"] = name, ["$"] = macros[name] }) .. "\n"
  end)
  return table.concat(lines)
end

---A param's macro could break a library's header that uses the same name. A shield is a header of the same name, which
---is found first, and hides the macros while it includes the real one.
---@param request table
---@param folder string
function units.write_shields(request, folder)
  local hide = for_each_macro('#pragma push_macro("@")\n#undef @', request.macros)
  local show = for_each_macro('#pragma pop_macro("@")', request.macros)
  for _, name in ipairs(request.shielded) do
    local text = ("#pragma GCC system_header\n%s#include_next <%s>\n%s"):format(hide, name, show)
    write(files.join(folder, name), text)
  end
end

---The PTX then has each name's symbol as the value of a variable.
---@param position integer
---@param name string
---@return string
local function kernel_line(position, name)
  return ('extern "C" { __device__ const void *kscript_name_%d = (const void *)(%s); }'):format(position, name)
end

---@param position integer
---@param name string
---@return string
local function host_line(position, name)
  return ("KSCRIPT_EXPORT(%d, %s)"):format(position, name)
end

---@param request table
---@return string # one line for each of its names, numbered as they are
local function names_text(request)
  local lines = util.map(request.names, function(name, position)
    return (request.is_host and host_line or kernel_line)(position, name) .. "\n"
  end)
  return ('#line 1 "%s"\n%s'):format(units.NAMES_FILE, table.concat(lines))
end

---@param request table
---@param position integer of the source
---@return string # which tells nvcc the unit's language
local function extension_of(request, position)
  local extension = request.sources[position]:match("%.(%w+)$")
  local is_plain_cpp = util.find({ "c", "cc", "cpp", "cxx" }, extension)
  if not is_plain_cpp or position == 1 and not request.is_host then return "cu" end
  return position > 1 and extension == "c" and "c" or "cpp"
end

---@param request table
---@param position integer of one of its sources; the first has its names
---@param folder string
---@return string path
function units.write(request, position, folder)
  local source = request.sources[position]
  local include = source:find('"') and "#include <%s>\n" or '#include "%s"\n'
  local text = for_each_macro("#define @ $", request.macros) .. include:format(source)
  if position == 1 then text = text .. names_text(request) end
  local preamble = request.is_host and "export.hpp" or request.preamble
  if position == 1 and preamble then text = core.embedded("core/host/")[preamble] .. text end
  local path = ("%s/unit%d.%s"):format(folder, position, extension_of(request, position))
  write(path, text)
  return path
end

return units
