-- A folder that gets the modules which a user's program compiles, for each format that can capture them. They gather
-- in a folder inside it, so that a run which compiles nothing leaves the last one's alone.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local formats = require("kscript.formats")
local json = require("kscript.json")
local util = require("kscript.base.util")
local uv = require("luv")

local MARKER = ".kscript-capture"
local INCOMING = ".kscript-incoming"

---@class ks.Collection
---@field environment table<string, string>
---@field private folder string
---@field private incoming string
---@field private command string[]
---@field private is_new boolean
local Collection = {}
Collection.__index = Collection
Collection.MARKER = MARKER

---@return ks.Capturing[]
local function captures()
  local found = {}
  for _, format in ipairs(formats.all()) do
    found[#found + 1] = format.capture
  end
  return found
end

---@param root string
---@return string[] # the files that a capture is made of
local function kept_in(root)
  local paths = {}
  for _, capture in ipairs(captures()) do
    util.extend(paths, capture.files_in(root))
  end
  return paths
end

---Removes the incoming folders of runs that have died.
---@param folder string
local function remove_leftovers(folder)
  local pattern = "^" .. INCOMING:gsub("%p", "%%%0") .. "%-%d+$"
  for _, path in ipairs(files.list(folder, pattern)) do
    local pid = tonumber(path:match("%d+$"))
    local is_in_use = pid ~= uv.os_getpid() and uv.kill(pid, 0)
    if not is_in_use then files.remove_tree(path) end
  end
end

---@param folder string
---@return string? # why a capture cannot go there
local function why_refused(folder)
  local is_capture = files.is_file(files.join(folder, MARKER))
  for _, capture in ipairs(captures()) do
    local reason = capture.why_refused(folder, is_capture)
    if reason then return reason end
  end
end

---@param folder string
---@param command string[]
---@param settings ks.CaptureSettings
---@return ks.Collection
function Collection.new(folder, command, settings)
  if folder == "" or files.is_file(folder) then errors.input("'%s' is not a folder", folder) end
  local self = { folder = folder, command = command, is_new = not files.is_folder(folder), environment = {} }
  setmetatable(self, Collection)
  remove_leftovers(folder)
  local incoming = ("%s-%d"):format(files.join(folder, INCOMING), uv.os_getpid())
  if not files.make_folders(incoming) then errors.input("cannot write to the folder %s", folder) end
  self.incoming = assert(uv.fs_realpath(incoming))
  local reason = why_refused(folder) -- only a folder that is there has a real path to compare
  if reason then
    self:__close()
    errors.input("%s %s; choose another folder", folder, reason)
  end
  for _, capture in ipairs(captures()) do
    self.environment = util.merge(self.environment, capture.environment(self.incoming, settings))
  end
  return self
end

---Puts what has come in the place of what was there.
---@return integer modules
function Collection:finish()
  local modules = 0
  for _, capture in ipairs(captures()) do
    modules = modules + capture.count_modules(self.incoming)
  end
  if modules == 0 then return 0 end
  local function check(done, reason)
    if not done then errors.input("cannot write to the folder %s: %s", self.folder, reason) end
  end
  local marker = { format = "kscript-capture", version = 1, command = self.command }
  check(files.replace(files.join(self.folder, MARKER), json.encode(marker, true) .. "\n"))
  for _, path in ipairs(kept_in(self.folder)) do
    os.remove(path)
    uv.fs_rmdir(files.parent(path)) -- if that has left it empty
  end
  for _, path in ipairs(kept_in(self.incoming)) do
    local place = files.join(self.folder, path:sub(#self.incoming + 2))
    files.make_folders(files.parent(place))
    check(os.rename(path, place))
  end
  return modules
end

function Collection:__close()
  files.remove_tree(self.incoming)
  if self.is_new then uv.fs_rmdir(self.folder) end -- likewise
end

return Collection
