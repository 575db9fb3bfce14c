-- A user's Triton source, with all that Python needs in order to load it.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local take_survey = require("kscript.compilers.triton.survey")
local util = require("kscript.base.util")
local uv = require("luv")

local source = {}

-- The compiler's identity already covers these common modules.
local COVERED = { "triton", "torch", "math", "typing", "functools", "itertools", "os", "sys", "__future__" }

---@class ks.UsersSource: ks.TritonSource
---@field survey fun(): ks.Survey
---@field is_plain boolean it can be compiled without a survey

---@param own ks.TritonSource receives the file, and those beside it that it imports
---@param folder string
---@param name string
---@param text string
local function add_file(own, folder, name, text)
  local hash = core.hash(text)
  own.files[name] = hash
  own.blobs[hash] = text
  table.insert(own.texts, text)
  for line in text:gmatch("[^\n]+") do
    if line:find("import%s") then
      for word in line:gmatch("[%w_]+") do
        local beside = files.join(folder, word .. ".py")
        if not own.files[word .. ".py"] and files.is_file(beside) then
          local imported, reason = files.read_text(beside)
          add_file(own, folder, word .. ".py", imported or errors.input("cannot read %s", reason))
        end
      end
    end
  end
end

---@param own ks.TritonSource
---@return boolean
local function may_import_more(own)
  for _, text in ipairs(own.texts) do
    for line in text:gmatch("[^\n]*import[^\n]*") do
      local module = line:match("^%s*from%s+([%w_]+)") or line:match("^%s*import%s+([%w_]+)[^,;]*$")
      if not module then return true end
      local is_known = util.find(COVERED, module) or own.files[module .. ".py"]
      if not is_known then return true end
    end
  end
  return false
end

---A source is loaded in its package if it imports from that, by a relative import or by the package's name.
---@param path string a real one
---@param text string
---@return string? dotted its name in the package
---@return string? root the folder that holds the package
local function package_of(path, text)
  local lines = "\n" .. text
  local levels = 0 -- of packages that its relative imports need above it
  for dots in lines:gmatch("\n%s*from%s+(%.+)") do
    levels = math.max(levels, #dots)
  end
  local names = { (files.name(path):gsub("%.py$", "")) }
  local root = files.parent(path)
  while root ~= "/" and (#names <= levels or files.is_file(root .. "/__init__.py")) do
    table.insert(names, 1, files.name(root))
    root = files.parent(root)
  end
  local top = names[1]:gsub("%p", "%%%0") .. "%f[^%w_]"
  local imports_package = names[2] and (lines:find("\n%s*from%s+" .. top) or lines:find("\n%s*import%s+" .. top))
  if levels == 0 and not imports_package then return nil end
  if names[#names] == "__init__" then table.remove(names) end
  return table.concat(names, "."), root
end

---@param own ks.UsersSource
---@param ... string words
---@return boolean # whether any of its files has one of them
function source.mentions(own, ...)
  local all = table.concat(own.texts, "\n"):lower()
  for _, word in ipairs({ ... }) do
    if all:find(word, 1, true) then return true end
  end
  return false
end

---This starts no Python.
---@param written ks.WrittenSource
---@return ks.UsersSource
function source.of(written)
  if written.memo.source then return written.memo.source end
  local own = { main = files.name(written.path), files = {}, blobs = {}, texts = {} }
  add_file(own, files.parent(written.path), own.main, written.text)
  if may_import_more(own) then
    local folder = assert(uv.fs_realpath(files.parent(written.path)))
    local dotted, root = package_of(folder .. "/" .. own.main, written.text)
    own.package = dotted
    own.folders = { root or folder, uv.fs_realpath(written.folder) }
  end
  own.is_plain = not (own.folders or source.mentions(own, "torch", "autotune", "heuristics"))
  own.survey = util.once(function()
    return take_survey(own)
  end)
  written.memo.source = own
  return own
end

---@param written ks.WrittenSource
---@return ks.TritonSource # with what a survey adds to its builds
function source.to_compile(written)
  local own = source.of(written)
  if own.is_plain then return own end
  if written.memo.surveyed then return written.memo.surveyed end
  local survey = own.survey()
  local surveyed = util.merge(own, { needs_torch = survey.needs_torch or nil })
  surveyed.has_unknown_imports = survey.error ~= nil and own.folders ~= nil
  if not survey.error and next(survey.hashes) then
    surveyed.imports = survey.hashes
    surveyed.texts = util.extend(util.merge(own.texts), { cache.key(survey.hashes) })
  else
    surveyed.folders = surveyed.has_unknown_imports and own.folders or nil
  end
  written.memo.surveyed = surveyed
  return surveyed
end

---@param written ks.WrittenSource
---@param entry string
---@return ks.SurveyedKernel? # nil if the source does not load, or has no such kernel
function source.kernel(written, entry)
  local kernels = source.of(written).survey().kernels
  return kernels and kernels[entry]
end

return source
