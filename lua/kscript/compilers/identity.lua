-- For naming a compiler in terms that hold on any machine and in any folder. The store is keyed on such names,
-- where the compile cache can go by paths and dates.
local cache = require("kscript.base.cache")
local core = require("kscript.core")

local identity = {}

-- A compiler has hundreds of megabytes, and any change to its code moves what follows.
local SAMPLES = 32
local SAMPLE_BYTES = 1 << 14

identity.ABSENT = "absent"

---@param path string
---@return string # a hash of a small file, or of a large one's size and samples
function identity.digest(path)
  local file <close> = io.open(path, "rb")
  local size = file and file:seek("end")
  if not (file and size) then return identity.ABSENT end
  local parts = { size }
  local stride = math.max(SAMPLE_BYTES, size // SAMPLES)
  for start = 0, size - 1, stride do
    file:seek("set", start)
    parts[#parts + 1] = file:read(SAMPLE_BYTES)
  end
  return core.hash(table.concat(parts))
end

---@param name string with its version
---@param facts any plain data that changes with it
---@return string
function identity.label(name, facts)
  return ("%s (%s)"):format(name, cache.key(facts):sub(1, 12))
end

return identity
