-- Messages between processes. A frame is its length in 8 bytes, then JSON, then named blobs; each
-- of those strings has its own length first. scripts/bridge/frames.py uses the same format.
local errors = require("kscript.base.errors")
local json = require("kscript.json")
local uv = require("luv")

local frames = {}

frames.HEADER_BYTES = 8
-- The descriptor of a worker's end of the pipe. It cannot be stdout, since kernels and compilers print there.
local DESCRIPTOR = 3
local CHUNK = 1 << 20
local MAX_BYTES = 1 << 36

---@param message table
---@param blobs? table<string, string>
---@return string
function frames.encode(message, blobs)
  local parts = { "" } -- the first part becomes the header
  local size = 0
  local function add(text)
    parts[#parts + 1] = ("<I8"):pack(#text)
    parts[#parts + 1] = text
    size = size + 8 + #text
  end
  add(json.encode(message))
  for name, bytes in pairs(blobs or {}) do
    add(name)
    add(bytes)
  end
  parts[1] = ("<I8"):pack(size)
  return table.concat(parts)
end

---@param header string at least HEADER_BYTES long
---@param at? integer
---@return integer # the size of the frame that starts there, or just HEADER_BYTES if its length is too large to be real
function frames.size(header, at)
  local size = ("<I8"):unpack(header, at)
  if not math.ult(size, MAX_BYTES) then return frames.HEADER_BYTES end
  return frames.HEADER_BYTES + size
end

---@param bytes string
---@return table message
---@return table<string, string> blobs
local function split(bytes)
  assert(frames.size(bytes) == #bytes, "its length is wrong")
  local text, at = ("<s8"):unpack(bytes, 1 + frames.HEADER_BYTES)
  local blobs = {}
  while at <= #bytes do
    local name, blob
    name, blob, at = ("<s8s8"):unpack(bytes, at)
    blobs[name] = blob
  end
  local message = json.decode(text)
  if type(message) ~= "table" then error("it holds no table") end
  return message, blobs
end

---@param bytes string one whole frame
---@return table message
---@return table<string, string> blobs
function frames.decode(bytes)
  local ok, message, blobs = pcall(split, bytes)
  if not ok then errors.missing("a message between kscript's processes is damaged (%s)", message) end
  return message, blobs
end

---@param count integer
---@return string?
local function read_exactly(count)
  local parts = {}
  while count > 0 do
    local part = uv.fs_read(DESCRIPTOR, math.min(count, CHUNK), -1)
    if not part or part == "" then return nil end
    parts[#parts + 1] = part
    count = count - #part
  end
  return table.concat(parts)
end

---In a worker: waits for the next frame. Returns nothing once the runner has gone.
---@return table? message
---@return table<string, string>? blobs
function frames.receive()
  local header = read_exactly(frames.HEADER_BYTES)
  local rest = header and read_exactly(frames.size(header) - frames.HEADER_BYTES)
  if rest then return frames.decode(header .. rest) end
end

---In a worker: sends a frame to the runner.
---@param message table
---@param blobs? table<string, string>
function frames.send(message, blobs)
  local bytes = frames.encode(message, blobs)
  local sent = 0
  while sent < #bytes do
    local chunk = bytes:sub(sent + 1, sent + CHUNK)
    local written = assert(uv.fs_write(DESCRIPTOR, chunk, -1))
    sent = sent + written
  end
end

return frames
