-- Messages between processes. A frame is its length in 8 bytes, then JSON, then named blobs; each
-- of those strings has its own length first. scripts/bridge/frames.py speaks the same.
local json = require("kscript.json")
local uv = require("luv")

local frames = {}

frames.HEADER_BYTES = 8
-- A worker's end of the pipe: kernels and compilers print to the standard ones.
local DESCRIPTOR = 3
local CHUNK = 1 << 20

---@param message table
---@param blobs? table<string, string>
---@return string
function frames.encode(message, blobs)
  local parts, size = { "" }, 0
  local function add(text)
    parts[#parts + 1], parts[#parts + 2], size = ("<I8"):pack(#text), text, size + 8 + #text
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
---@return integer # the size of the frame that starts there
function frames.size(header, at)
  return frames.HEADER_BYTES + ("<I8"):unpack(header, at)
end

---@param bytes string
---@param start? integer
---@return table message
---@return table<string, string> blobs
function frames.decode(bytes, start)
  start = start or 1
  local finish, blobs = start + frames.size(bytes, start), {}
  local text, at = ("<s8"):unpack(bytes, start + frames.HEADER_BYTES)
  while at < finish do
    local name, blob
    name, blob, at = ("<s8s8"):unpack(bytes, at)
    blobs[name] = blob
  end
  return json.decode(text), blobs
end

---@param count integer
---@return string?
local function read_exactly(count)
  local parts = {}
  while count > 0 do
    local part = uv.fs_read(DESCRIPTOR, math.min(count, CHUNK), -1)
    if not part or part == "" then return nil end
    parts[#parts + 1], count = part, count - #part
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
  local bytes, sent = frames.encode(message, blobs), 0
  while sent < #bytes do
    sent = sent + assert(uv.fs_write(DESCRIPTOR, bytes:sub(sent + 1, sent + CHUNK), -1))
  end
end

return frames
