-- Finished builds: getting at their code, and at what the compiler found.
local cache = require("kscript.base.cache")
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local built = {}

---A finished build. Its cubin stays on disk, unless the cache cannot hold it.
---@class ks.Built
---@field key string
---@field facts ks.Facts
---@field cubin? string
---@field timed_out? boolean

---Compiles, and waits for that. It gives nil if the run was stopped.
---@alias ks.Compile fun(builds: ks.Build[]): ks.Built[]?

---@param one ks.Built
---@return string? cubin nil if the cache has lost it since
function built.cubin(one)
  if one.cubin then return one.cubin end
  local facts, blobs = cache.get("builds", one.key)
  if facts and blobs and facts.cubin == one.facts.cubin then return blobs.cubin end
end

---@param kernel ks.Kernel
---@param c ks.Config
---@param plan ks.Plan
---@param all ks.Built[] the plan's
---@return ks.Launch # unless a build failed, which is an error
function built.launch(kernel, c, plan, all)
  return plan.lower(util.map(all, function(one)
    if not one.facts.failed then return one.facts end
    if plan.explain then plan.explain(one.facts) end
    return errors.missing("%s does not compile with %s:\n%s", kernel.name, config.format(c), one.facts.log)
  end))
end

return built
