-- Compiles kscript's own kernels, which fill, compare and flush. Nothing can be measured before they are there, and
-- one process takes a second over them, so each file gets a process of its own.
local cache = require("kscript.base.cache")
local cuda = require("kscript.compilers.nvrtc.build")
local errors = require("kscript.base.errors")
local Process = require("kscript.base.process")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local support = {}

-- The runner launches those of roofline.cu, and finds them in the cache.
local FILES = { "review.cu", "sketch.cu", "fill.cu", "compare.cu", "summarize.cu", "timing.cu", "roofline.cu" }

---One file: its code if the cache has that, and otherwise the process that is compiling it.
---@alias ks.SupportPart { key: string, cubin: string?, process: ks.Process? }

---@type table<string, ks.SupportPart[]> by architecture
local started = {}

---@param build ks.Build
---@return ks.SupportPart
local function start_part(build)
  local key = cache.key(build.request)
  local _, made = cache.get("builds", key)
  if made and made.cubin then return { key = key, cubin = made.cubin } end
  local process = Process.worker("compile")
  process:send(build.request, build.blobs)
  return { key = key, process = process }
end

---@param part ks.SupportPart
---@return string cubin
local function finish_part(part)
  if part.cubin then return part.cubin end
  local process <close> = assert(part.process)
  local facts, made = process:receive()
  while not (facts or process:is_finished()) do
    Process.wait()
    facts, made = process:receive()
  end
  if not (facts and made and made.cubin) then
    local reason = facts and facts.log or ("it %s\n%s"):format(process.ending, process.printed)
    return errors.missing("NVRTC cannot compile kscript's own kernels:\n%s", reason)
  end
  cache.put("builds", part.key, facts, made)
  return made.cubin
end

---Begins to compile what the cache lacks, and does not wait.
---@param arch string
function support.start(arch)
  toolkit.need_runnable(arch)
  started[arch] = started[arch] or util.map(FILES, function(name)
    return start_part(cuda.own_build(name, arch))
  end)
end

---@param arch string
---@return string[]
function support.cubins(arch)
  support.start(arch)
  local parts = started[arch]
  started[arch] = nil
  return util.map(parts, finish_part)
end

return support
