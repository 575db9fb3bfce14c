-- The formats: the kinds of module that kernels are read from. Each is a folder here, whose init.lua returns a
-- ks.Format. Only a format's own code knows where a kernel came from.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local kernel_type = require("kscript.data.kernel")
local lfs = require("lfs")
local plugins = require("kscript.base.plugins")
local util = require("kscript.base.util")

local formats = {}

---@class ks.Format
---@field rank integer a folder that several formats could read goes to the lowest, or to all that have it
---@field title string how messages offer it
---@field contents string what a folder lacks, if it is not one of these
---@field extensions string[] of its files
---@field detect fun(folder: string): string?, string[]? the path to read and the files that it stands for, if any
---@field read fun(path: string, reading: ks.ReadContext): ks.Kernel[]
---@field probe? fun(arch: string?, reading: ks.ReadContext): table<string, ks.Part> tries it, for `doctor`
---@field capture? ks.Capturing
---@field whole_module? ks.WholeModule

---All that a reader gets from the run.
---@class ks.ReadContext
---@field shape table<string, any> the sizes that will be set
---@field deadline number for the module's own code, by Stopwatch.now
---@field compile ks.Compile
---@field warm_up fun(builds: ks.Build[]) gets an open runner's workers going while the reader works; each does one
---@field compiler? string for the sources that it can compile, whatever their modules say
---@field warn fun(path: string, text: string)
---@field is_shared? boolean another format has kernels in the same folder

---What one format is to read.
---@class ks.Found
---@field format ks.Format
---@field path string
---@field files string[] that it is made of

---@class ks.CaptureSettings
---@field input_bytes? number how much of Inductor's integer arguments to record
---@field jit_input_bytes? number how much of the arguments of other Triton kernels
---@field autotune? boolean let Triton's autotuner time its configs

---How a format gathers modules from a user's running program.
---@class ks.Capturing
---@field files_in fun(folder: string): string[] those that a capture is made of
---@field why_refused fun(folder: string, is_capture: boolean): string? why a capture cannot go there
---@field environment fun(folder: string, settings: ks.CaptureSettings): table<string, string> has a program write there
---@field count_modules fun(folder: string): integer

---How a format runs all of a module's kernels together, in a process of their own.
---@class ks.WholeModule
---@field how string what is timed
---@field modules_of fun(kernel: ks.Kernel): { name: string, path: string }[] those that launch it
---@field command fun(kernels: ks.Kernel[], request: table, folder: string): string[] it takes the request's file last

---@param name string
---@return ks.Format
function formats.get(name)
  return plugins.load("formats", name)
end

---@return ks.Format[]
formats.all = util.once(function()
  local all = util.map(plugins.folders("formats"), formats.get)
  table.sort(all, function(a, b)
    if a.rank == b.rank then return a.title < b.title end
    return a.rank < b.rank
  end)
  return all
end)

---@param kernel ks.Kernel
---@return ks.Format
function formats.of(kernel)
  return formats.get(kernel_type.origin(kernel).format)
end

---@param texts string[]
---@param last_joint string
---@return string
local function listed(texts, last_joint)
  return table.concat(texts, ", ", 1, #texts - 1) .. last_joint .. texts[#texts]
end

---@return string # what can be read, for a message
function formats.choices()
  local titles = util.map(formats.all(), function(format)
    return format.title
  end)
  return listed(titles, ", or ")
end

---@param path string of a file
---@return ks.Format
local function by_extension(path)
  local extension = path:lower():match("%.(%w+)$")
  for _, format in ipairs(formats.all()) do
    if util.find(format.extensions, extension) then return format end
  end
  return errors.input("%s is not a module; give %s", path, formats.choices())
end

---@param path string
---@return ks.Found[] # at least one
function formats.detect(path)
  if not lfs.attributes(path) then errors.input("there is no file or folder %s", path) end
  if not files.is_folder(path) then return { { format = by_extension(path), path = path, files = { path } } } end
  local lacks = {}
  local all = {}
  for _, format in ipairs(formats.all()) do
    if all[1] and format.rank > all[1].format.rank then break end
    local found, own_files = format.detect(path)
    if found then table.insert(all, { format = format, path = found, files = own_files or { found } }) end
    table.insert(lacks, "no " .. format.contents)
  end
  if not all[1] then errors.input("%s has %s", path, listed(lacks, " and ")) end
  return all
end

return formats
