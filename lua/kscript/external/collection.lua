-- A folder that gets the modules which a program's torch.compile runs. They gather in a folder inside it, so that
-- a run which compiles nothing leaves the last one's alone.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local inductor = require("kscript.formats.inductor.read")
local json = require("kscript.json")
local util = require("kscript.base.util")
local uv = require("luv")

local MARKER, INCOMING = ".kscript-capture", ".kscript-incoming"
local INDUCTORS = "^c" .. ("%w"):rep(51) .. "%.py$"

---@class ks.Collection
---@field environment table<string, string>
---@field private folder string
---@field private incoming string
---@field private command string[]
---@field private is_new boolean
local Collection = {}
Collection.__index = Collection

---@param root string
---@return string[] # the files that a capture is made of
local function kept_in(root)
  return inductor.sorted_into(root, INDUCTORS, table.unpack(inductor.COMPANIONS))
end

---@param given string
---@param command string[]
---@param input_bytes? number
---@return ks.Collection
function Collection.new(given, command, input_bytes)
  if given == "" or files.is_file(given) then errors.input("'%s' is not a folder", given) end
  if kept_in(given)[1] and not files.is_file(files.join(given, MARKER)) then
    errors.input("%s has files from Inductor that kscript did not put there; choose another folder", given)
  end
  local is_new, incoming = not files.is_folder(given), ("%s-%d"):format(files.join(given, INCOMING), uv.os_getpid())
  for _, left in ipairs(files.list(given, "^" .. INCOMING:gsub("%p", "%%%0") .. "%-%d+$")) do
    if left == incoming or not uv.kill(tonumber(left:match("%d+$")), 0) then files.remove_tree(left) end
  end
  if not files.make_folders(incoming) then errors.input("cannot write to the folder %s", given) end
  local self = { folder = given, incoming = assert(uv.fs_realpath(incoming)), command = command, is_new = is_new }
  local cache = os.getenv("TORCHINDUCTOR_CACHE_DIR") or ""
  if uv.fs_realpath(cache) == files.parent(self.incoming) then
    Collection.__close(self)
    errors.input("%s is TORCHINDUCTOR_CACHE_DIR, which the program needs for itself; choose another folder", given)
  end
  -- The hook gives the program its own cache back. A Python that ignores the hook compiles into this one.
  self.environment = { TORCHINDUCTOR_CACHE_DIR = self.incoming, KSCRIPT_COLLECT = self.incoming,
    KSCRIPT_COLLECT_CACHE = cache,
    KSCRIPT_COLLECT_BYTES = input_bytes and ("%.0f"):format(math.min(input_bytes, 2 ^ 62)) }
  return setmetatable(self, Collection)
end

---@param path string one of Inductor's files
---@return boolean # whether it is a module: one has recorded launches, or a benchmark of itself
local function is_module(path)
  local launches = "^" .. files.name(path):gsub("%.py$", "") .. "%.%w+%.launches$"
  if files.list(files.parent(path), launches)[1] then return true end
  return (files.read(path) or ""):find("\ndef benchmark_compiled_module(", 1, true) ~= nil
end

---Puts what has come in the place of what was there.
---@return integer modules
function Collection:finish()
  local modules = #util.filter(inductor.sorted_into(self.incoming, INDUCTORS), is_module)
  if modules == 0 then return 0 end
  local function check(done, reason)
    return done or errors.input("cannot write to the folder %s: %s", self.folder, reason)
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
