-- The CUDA C++ compile worker.
local core = require("kscript.core")
local files = require("kscript.files")
local frames = require("kscript.runner.frames")
local nvrtc = require("kscript.compile.nvrtc")
local uv = require("luv")

---@param folder string a temporary one that the runner removes
return function(folder)
  core.keep_freed_memory()
  local own, known = ("%s/%d"):format(folder, uv.os_getpid()), {}
  files.make_folders(own)
  for request, blobs in frames.receive do
    for hash, bytes in pairs(blobs) do
      known[hash] = bytes
    end
    local ok, facts, made = pcall(nvrtc.run, request, known, own)
    if ok then
      frames.send(facts, { cubin = made.cubin })
    else
      frames.send({ failed = true, transient = true, log = tostring(facts) })
    end
  end
end
