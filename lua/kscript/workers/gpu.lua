-- The GPU worker: holds one kernel's arguments, and checks and times its configs. It announces each
-- stage before starting it, so that the runner knows what a crash or a hang belongs to.
local core = require("kscript.core")
local counters = require("kscript.gpu.counters")
local device = require("kscript.gpu.device")
local errors = require("kscript.errors")
local Expectation = require("kscript.workers.expectation")
local frames = require("kscript.runner.frames")
local Loaded = require("kscript.workers.loaded")
local timer = require("kscript.gpu.timer")
local util = require("kscript.util")
local uv = require("luv")
local Workspace = require("kscript.workers.workspace")

---@class ks.GpuWorker
---@field settings table for the timer
---@field prepared? { request: table, blobs: table<string, string> }
---@field workspace? ks.Workspace
---@field expectation? ks.Expectation
---@field damaged? boolean a kernel wrote where it should not, so the copies cannot be trusted
local Worker = {}
Worker.__index = Worker

---@param hashes string[]
---@param blobs table<string, string>
---@return string[]
local function cubins(hashes, blobs)
  return util.map(hashes, function(hash)
    return blobs[hash]
  end)
end

---@param request { setup: ks.Setup, baseline: { launch: ks.Launch, cubins: string[] }? }
---@param blobs table<string, string>
---@return table reply
function Worker:prepare(request, blobs)
  if self.workspace then self.workspace:close() end
  self.prepared, self.workspace, self.expectation, self.damaged = { request = request, blobs = blobs }, nil, nil, false
  local checked = request.setup.check ~= "off"
  local workspace = Workspace.new(request.setup, checked)
  self.workspace = workspace
  workspace:fill(blobs, request.setup.positive)
  if not checked then return {} end
  local expectation, baseline = Expectation.new(workspace, request.setup.reads_nothing), request.baseline
  self.expectation = expectation
  if baseline then
    frames.send({ stage = "baseline" })
    local loaded <close> = Loaded.new(workspace, baseline.launch)
    loaded:load(cubins(baseline.cubins, blobs))
    local problem = expectation:learn(loaded, blobs)
    if problem then return { status = "wrong_result", message = problem } end
  else
    expectation:upload(blobs)
  end
  return { weak = expectation.weak, has_zeros = expectation.has_zeros, notes = expectation.notes,
    positive = expectation.positive }
end

---`digest` is what the outputs must hash to, or true to learn that.
---@param request { launch: ks.Launch, cubins: string[], give_up_us: number?, brief: boolean?, digest: string|true? }
---@param blobs table<string, string>
---@return table reply
function Worker:measure(request, blobs)
  if self.damaged then self:prepare(self.prepared.request, self.prepared.blobs) end
  frames.send({ stage = "check" })
  local start = uv.hrtime()
  local loaded <close> = Loaded.new(self.workspace, request.launch)
  loaded:load(cubins(request.cubins, blobs))
  local run_seconds = loaded:run()
  local digest = request.digest and self.workspace:digest()
  if self.expectation then
    local mismatch, stray = self.expectation:mismatch(), loaded:stray_write()
    self.damaged = stray ~= nil
    if stray or mismatch then return { status = "wrong_result", message = stray or mismatch } end
  end
  if request.digest ~= true and digest ~= request.digest then
    return { status = "wrong_result", message = "the output is not the default's to the bit, as --bitwise asks" }
  end
  frames.send({ stage = "time" })
  local checked = uv.hrtime()
  local settings = util.merge(self.settings, { run_seconds = run_seconds, give_up_us = request.give_up_us })
  if request.brief then settings.precision = 1 end -- the fewest samples
  local timed = timer.time(loaded.steps, loaded:restores(), settings)
  local seconds = { checking = (checked - start) / 1e9, timing = (uv.hrtime() - checked) / 1e9 }
  return util.merge(timed, { status = "ok", seconds = seconds, digest = digest })
end

---@param request { launch: ks.Launch, cubins: string[] }
---@param blobs table<string, string>
---@return table reply
---@return table<string, string> contents of each written view, by its position among them
function Worker:outputs(request, blobs)
  frames.send({ stage = "check" })
  local workspace, contents = assert(self.workspace), {}
  local loaded <close> = Loaded.new(workspace, request.launch)
  loaded:load(cubins(request.cubins, blobs))
  loaded:run()
  for i, view in ipairs(workspace.written) do
    contents[tostring(i)] = core.read(workspace:at(workspace.live, view))
  end
  return { status = "ok", outputs = workspace.written }, contents
end

---It announces no stage: the config has been timed already, and CUPTI takes long to set up.
---@param request { launch: ks.Launch, cubins: string[], metrics: string[] }
---@param blobs table<string, string>
---@return table reply
function Worker:counters(request, blobs)
  local loaded <close> = Loaded.new(self.workspace, request.launch)
  loaded:load(cubins(request.cubins, blobs))
  loaded:run()
  local reading = counters.read(loaded.steps, loaded:restores(), self.settings.cache, request.metrics)
  return { status = "ok", reading = reading }
end

---@param request { index: integer }
---@return table reply
function Worker.describe(_, request)
  -- The worker uses one stream, and each further connection slows making and ending a context.
  if not os.getenv("CUDA_DEVICE_MAX_CONNECTIONS") then uv.os_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1") end
  return { properties = device.describe(request.index) }
end

---Ends with a kernel of kscript's own, so that a GPU on which everything faults is not taken for a bad config.
---@param request { index: integer, settings: table }
---@return table reply
function Worker:start(request)
  self.settings = request.settings
  if request.settings.timer == "cupti" then timer.open_cupti(device.describe(request.index).arch) end
  device.open(request.index)
  core.start_monitor()
  device.need_support()
  local trial = core.buffer("u64", { 1 })
  core.fill(trial, { kind = "integers", low = 0, high = 1 }, 0)
  core.synchronize()
  trial:close()
  return {}
end

---An error is the config's own if the context survived it; otherwise this process is finished.
---@param failure any
---@return table reply
local function reply_to_failure(failure)
  local fault = device.fault()
  if fault then return { status = "crash", message = fault, lost = true } end
  return { status = "launch_error", message = tostring(failure) }
end

return function()
  local worker = setmetatable({}, Worker)
  for request, blobs in frames.receive do
    local ok, reply, contents = pcall(Worker[request.op], worker, request, blobs)
    if not ok and (request.op == "describe" or request.op == "start") then
      reply = { fatal = tostring(reply), code = errors.code_of(reply, errors.FAILED), lost = true }
    elseif not ok then
      reply = reply_to_failure(reply)
    end
    reply.done = true
    frames.send(reply, contents)
    if reply.lost then return end
  end
end
