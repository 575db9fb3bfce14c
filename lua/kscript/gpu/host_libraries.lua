-- The libraries of host functions that this process has loaded. One stays loaded after its config is done, since the
-- next may share it, and a handle that it has made can take far longer than timing does.
local core = require("kscript.core")
local util = require("kscript.base.util")

local host_libraries = {}

local MOST_IDLE = 16

---@type table<string, { raw: ks.RawLibrary, users: integer }> by the hash of its bytes
local loaded = {}
---@type string[] those with no users, the longest unused first
local idle = {}

---@param hash string
local function release(hash)
  loaded[hash].users = loaded[hash].users - 1
  if loaded[hash].users > 0 then return end
  table.insert(idle, hash)
  if #idle <= MOST_IDLE then return end
  local oldest = table.remove(idle, 1)
  loaded[oldest].raw:close()
  loaded[oldest] = nil
end

---@param bytes string a shared library
---@return { find: (fun(self, symbol: string): ks.RawHostFunction), close: fun() } # to close once
function host_libraries.open(bytes)
  local hash = core.hash(bytes)
  loaded[hash] = loaded[hash] or { raw = core.load_library(bytes), users = 0 }
  local library = loaded[hash]
  library.users = library.users + 1
  if util.find(idle, hash) then table.remove(idle, util.find(idle, hash)) end
  return {
    find = function(_, symbol)
      return library.raw:find(symbol)
    end,
    close = function()
      release(hash)
    end,
  }
end

return host_libraries
