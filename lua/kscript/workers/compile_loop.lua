-- The compile worker, for any compiler that runs in this program.
local compilers = require("kscript.compilers")
local core = require("kscript.core")
local files = require("kscript.base.files")
local frames = require("kscript.base.frames")
local uv = require("luv")

-- NVRTC crashes when the disk fills under a precompiled header, so a compiler gets a folder only with this to spare.
local ROOM_TO_SPARE = 1 << 28

---@param folder? string a temporary one that the runner removes
---@param is_remote? boolean the runner is on another machine
return function(folder, is_remote)
  core.keep_freed_memory()
  local own = folder and ("%s/%d"):format(folder, uv.os_getpid())
  if folder and own then
    files.make_folders(own)
    uv.os_setenv("TMPDIR", folder) -- NVRTC maps files there, and this one was chosen for its room
  end
  local known = {} -- a file is sent only once
  for request, blobs in frames.receive do
    for hash, bytes in pairs(blobs) do
      known[hash] = bytes
    end
    local site = { is_remote = is_remote }
    if own and files.room(own) >= ROOM_TO_SPARE then site.folder = own end
    local ok, facts, cubin = pcall(compilers.get(request.compiler).run, request, known, site)
    if ok then
      frames.send(facts, cubin and { cubin = cubin })
    else
      frames.send({ failed = true, transient = true, log = tostring(facts) })
    end
  end
end
