-- The CUDA C++ compile worker.
local core = require("kscript.core")
local files = require("kscript.base.files")
local frames = require("kscript.base.frames")
local nvrtc = require("kscript.compilers.nvrtc.run")
local uv = require("luv")

-- NVRTC crashes when the disk fills under a precompiled header, so they are made only with this to spare.
local ROOM_FOR_HEADERS = 1 << 28

---@param folder string a temporary one that the runner removes
---@param toolkit? ks.Toolkit this machine's, where the requests name another's
return function(folder, toolkit)
  core.keep_freed_memory()
  local own, known = ("%s/%d"):format(folder, uv.os_getpid()), {}
  files.make_folders(own)
  uv.os_setenv("TMPDIR", folder) -- NVRTC maps files there, and this one was chosen for its room
  for request, blobs in frames.receive do
    for hash, bytes in pairs(blobs) do
      known[hash] = bytes
    end
    request.toolkit = toolkit or request.toolkit
    local ok, facts, made = pcall(nvrtc.run, request, known, files.room(own) >= ROOM_FOR_HEADERS and own or nil)
    if ok then
      frames.send(facts, { cubin = made.cubin })
    else
      frames.send({ failed = true, transient = true, log = tostring(facts) })
    end
  end
end
