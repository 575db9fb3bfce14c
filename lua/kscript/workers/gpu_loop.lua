-- The GPU worker: holds one kernel's arguments, and checks and times its configs. It announces each
-- stage before starting it, so that the runner knows what a crash or a hang belongs to.
local core = require("kscript.core")
local counters = require("kscript.gpu.counters")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local frames = require("kscript.base.frames")
local Guards = require("kscript.gpu.guards")
local LaunchCheck = require("kscript.gpu.launch_check")
local LoadedLaunch = require("kscript.gpu.loaded_launch")
local measurement = require("kscript.workers.measurement")
local OutputCheck = require("kscript.gpu.output_check")
local replayed = require("kscript.gpu.history")
local sanitizer = require("kscript.workers.sanitizer")
local support = require("kscript.gpu.support")
local timer = require("kscript.gpu.timer")
local util = require("kscript.base.util")
local uv = require("luv")
local Workspace = require("kscript.gpu.workspace")

---@class ks.GpuLoop
---@field settings table for the timer
---@field prepared? { request: table, blobs: table<string, string> }
---@field workspace? ks.Workspace
---@field output_check? ks.OutputCheck
---@field guards? ks.Guards
---@field fastest_us number of the configs that have passed since it was prepared
---@field is_reset? boolean the live buffers are as the pristine ones
---@field checksum? integer of the copies, as they were made
---@field is_damaged? boolean a kernel has changed them
local Worker = {}
Worker.__index = Worker

---@param request { setup: ks.Setup, history: ks.History?, baseline: { launch: ks.Launch, cubins: string[] }? }
---@param blobs table<string, string>
---@return table reply
function Worker:prepare(request, blobs)
  if self.guards then self.guards:close() end
  if self.workspace then self.workspace:close() end
  self.workspace = nil
  self.output_check = nil
  self.guards = nil
  self.is_reset = false
  self.is_damaged = false
  self.fastest_us = math.huge
  self.prepared = { request = request, blobs = blobs }
  local is_checked = request.setup.check ~= "off"
  local workspace = Workspace.new(request.setup, { expects = is_checked, isolates = true })
  self.workspace = workspace
  self.settings.history = request.history and replayed(workspace, request.history, device.open().l2_bytes)
  workspace:fill(blobs, request.setup.positive)
  if not is_checked then return {} end
  local output_check = OutputCheck.new(workspace, request.setup.reads_nothing)
  self.output_check = output_check
  self.guards = Guards.new(workspace)
  if request.baseline then
    local problem = self:learn(request.baseline, blobs)
    if problem then return { status = "wrong_result", message = problem } end
  else
    output_check:upload(blobs)
  end
  self.checksum = workspace:checksum()
  return { weak = output_check.weak, has_zeros = output_check.has_zeros, notes = output_check.notes,
    positive = output_check.positive }
end

---A baseline that cannot repeat its own outputs would condemn the configs that are right.
---@private
---@param baseline { launch: ks.Launch, cubins: string[] }
---@param blobs table<string, string>
---@return string? # what is wrong with it
function Worker:learn(baseline, blobs)
  frames.send({ stage = "baseline" })
  local loaded <close> = LoadedLaunch.new(self.workspace, baseline.launch)
  if baseline.launch.setup then self.workspace:reset() end
  loaded:load_blobs(baseline.cubins, blobs)
  local problem = self.output_check:learn(loaded, blobs)
  if problem then return problem end
  self.workspace:reset()
  local check <close> = LaunchCheck.new(loaded, self.output_check, self.guards)
  return check:launch_again(LaunchCheck.EFFORTS.baseline, "baseline")
end

---@private
---@param request { launch: ks.Launch, cubins: string[] }
---@param blobs table<string, string>
---@param loaded ks.LoadedLaunch
function Worker:load(request, blobs, loaded)
  if not self.is_reset then self.workspace:reset() end
  self.is_reset = false
  loaded:load_blobs(request.cubins, blobs)
end

---@param request ks.MeasureRequest
---@param blobs table<string, string>
---@return table reply
function Worker:measure(request, blobs)
  if self.is_damaged then self:prepare(self.prepared.request, self.prepared.blobs) end
  frames.send({ stage = "check" })
  local start = uv.hrtime()
  local loaded <close> = LoadedLaunch.new(self.workspace, request.launch)
  self:load(request, blobs, loaded)
  local check <close> = self.output_check and LaunchCheck.new(loaded, self.output_check, self.guards)
  -- The runner sends requests ahead, so this worker may know of a faster config than the request does.
  request.fastest_us = math.min(request.fastest_us or math.huge, self.fastest_us)
  local reply = measurement.take(request, loaded, self.settings, check)
  self.is_damaged = check ~= nil and self.workspace:checksum() ~= self.checksum
  if self.is_damaged then return { status = "wrong_result", message = "wrote far outside its buffers" } end
  if reply.status ~= "ok" then return reply end
  self.is_reset = check ~= nil and not request.metrics
  self.fastest_us = math.min(self.fastest_us, reply.time_us)
  reply.seconds.checking = (uv.hrtime() - start) / 1e9 - reply.seconds.timing
  return reply
end

---@param request { launch: ks.Launch, cubins: string[] }
---@param blobs table<string, string>
---@return table reply
---@return table<string, string> contents of each output, by its position among them
function Worker:outputs(request, blobs)
  frames.send({ stage = "check" })
  local workspace = assert(self.workspace)
  local loaded <close> = LoadedLaunch.new(workspace, request.launch)
  self:load(request, blobs, loaded)
  loaded:run()
  local contents = {}
  for i, view in ipairs(workspace.outputs) do
    contents[tostring(i)] = core.read(workspace:at(workspace.live, view))
  end
  return { status = "ok", outputs = workspace.outputs }, contents
end

---@param request { launch: ks.Launch, cubins: string[], seconds: number }
---@param blobs table<string, string>
---@return table reply
function Worker:sanitize(request, blobs)
  local job = { index = device.open().index, setup = self.prepared.request.setup, launch = request.launch,
    cubins = request.cubins }
  return sanitizer.run(job, util.merge(self.prepared.blobs, blobs), request.seconds)
end

---It announces no stage: the config has been timed already, and CUPTI takes long to set up.
---@param request { launch: ks.Launch, cubins: string[], metrics: string[] }
---@param blobs table<string, string>
---@return table reply
function Worker:counters(request, blobs)
  local loaded <close> = LoadedLaunch.new(self.workspace, request.launch)
  self:load(request, blobs, loaded)
  loaded:run()
  local reading = counters.read(loaded.steps, loaded:restores(), self.settings, request.metrics)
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
  local arch = device.describe(request.index).arch
  support.start(arch) -- they compile while the context is made
  if request.settings.timer == "cupti" then timer.open_cupti(arch) end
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
