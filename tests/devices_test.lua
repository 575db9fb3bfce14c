-- Several GPUs, played by the stand-in.
local t = require("support")
local util = require("kscript.base.util")

local function four(more)
  return t.fresh(t.standin(util.merge({ STANDIN_DEVICES = 4, STANDIN_ALIKE = 4 }, more)))
end

local function devices_in(results)
  local seen = {}
  for _, r in ipairs(results) do
    seen[r.device] = true
  end
  return util.sorted_keys(seen)
end

--- All its configs were timed, each kernel's pick is the right one, and its finalists were on one GPU.
local function is_whole(run)
  t.assertEquals(run.code, 0, run.stderr)
  for _, kernel in ipairs(run.report.kernels) do
    t.assertEquals(t.each(kernel.results, "status"), { "ok", "ok", "ok", "ok", "ok", "ok" })
    t.assertEquals({ kernel.best.N, #devices_in(kernel.finish.results) }, { 2, 1 })
  end
  return run
end

local ALL = { "--devices=0,1,2,3", "--strategy=exhaustive", "--rounds=3" }

--- Profiles a module, and runs a shell command once the store has that many measurements.
local function disturbed(module, env, count, command, ...)
  local path = t.folder() .. "/out.json"
  local line = t.command(util.extend({ "profile_graph", module, "--json", path, table.unpack(ALL) }, { ... }), env)
  local run = t.shell(("%s & run=$!\n%s; %s; wait $run"):format(line, t.until_stored(count, env), command))
  return t.read_report(run, path)
end

t.test("four GPUs share the kernels, and nothing is compiled or measured twice", function()
  local run = is_whole(t.recipe("profile_graph", { t.many_pauses(8, 1500), table.unpack(ALL) }, four()))
  t.assertEquals({ run.report.compiled, run.report.measured }, { 1, 8 * (6 + 5 * 3) })
  for i, gpu in ipairs(run.report.devices) do
    t.assertEquals({ gpu.device, gpu.measured > 0 }, { i - 1, true })
  end
end)

t.test("four GPUs share one kernel's configs, and a fault or a hang still costs only its own", function()
  local run = t.sweep(t.pauses("ks.range(1, 80)", "3000 + c.N"), four(), "--devices=3,1,2,0")
  t.assertEquals(devices_in(run.results), { 0, 1, 2, 3 })
  local module = t.module(t.twice({ t.RIGHT, t.TRAP, t.HANG, t.ONE_OFF, t.FIRST_HALF, t.ALSO_RIGHT }))
  run = t.sweep(module, four(), "--devices=0,1,2,3", "--timeout=1")
  t.assertEquals(t.expect(run, { "ok", "crash", "timeout", "wrong_result", "wrong_result", "ok" }).stderr, "")
  t.expect(t.sweep(t.module(t.twice({ t.TRAP, t.RIGHT, t.ONE_OFF })), four(), "--devices=0,1,2,3"),
    { "crash", "ok", "wrong_result" })
end)

t.test("unlike GPUs are never mixed: the first one's model is used, or that of --gpu", function()
  local module, env = t.many_pauses(3, 500), four({ STANDIN_ALIKE = 2 })
  for model, options in pairs({ ["Stand-in 0"] = {}, ["Stand-in 3"] = { "--gpu=in 3" } }) do
    local run = is_whole(t.recipe("profile_graph", util.extend({ module, table.unpack(ALL) }, options), env))
    t.assertEquals(run.report.device.name, model)
    t.contains(run.stderr, "GPU 2 is left out", "cannot be ranked with those of a " .. model)
    for _, gpu in ipairs(run.report.devices) do
      t.assertTrue(gpu.name == model or gpu.left_out ~= nil and gpu.measured == 0)
    end
  end
  t.contains(t.sweep(module, env, "--gpu=H200").stderr, "no such GPU here, only Stand-in 0")
  t.contains(t.sweep(module, env, "--gpu=stand", "--devices=0,2").stderr, "fits several: Stand-in 0, Stand-in 2")
end)

t.test("the work of GPUs that are lost moves to the others, and no config is blamed", function()
  local folder = t.folder({ ["3"] = "" })
  local run = is_whole(disturbed(t.many_pauses(8, 1500), four({ STANDIN_BROKEN = folder }), 12,
    ("cd %s; touch 0 1"):format(t.quote(folder))))
  t.contains(run.stderr, "GPU 0 is left out", "GPU 1 is left out", "GPU 3 is left out")
  t.assertNil(run.report.devices[3].left_out)
end)

t.test("finalists whose GPU is lost are all timed again on another", function()
  local folder = t.folder()
  local run = t.lua(([[
    local runner <close> = ks.runner({ devices = { 0, 1 } })
    local kernel, note_timing, answers = ks.open(%q)[1], runner.inner.note_timing, 0
    runner:measure(kernel, kernel.candidates)
    function runner.inner:note_timing(reply)
      answers = answers + 1
      if answers == 3 then io.open(%q .. "/" .. reply.device, "w"):close() end
      return note_timing(self, reply)
    end
    local rounds = runner.inner:session(kernel):time_interleaved({ { N = 1 }, { N = 2 } }, 10)
    local last = rounds[1][10].device
    for i = 1, 10 do t.assertEquals({ rounds[1][i].device, rounds[2][i].device }, { last, last }) end
    t.assertEquals(answers, 40)]]):format(t.many_pauses(1, 500), folder), four({ STANDIN_BROKEN = folder }))
  t.contains(run.stderr, "is left out")
end)

t.test("when the last GPU is lost, the run keeps what it has and fails, and the next goes on from there", function()
  local folder, module = t.folder(), t.many_pauses(8, 1500)
  local env = four({ STANDIN_BROKEN = folder })
  local run = disturbed(module, env, 6, ("cd %s; touch 0 1 2 3"):format(t.quote(folder)))
  t.assertEquals({ run.code, run.report.stopped }, { 1, "error" })
  t.contains(run.stdout, "(0 failed)")
  env.STANDIN_BROKEN = nil
  t.contains(is_whole(t.recipe("profile_graph", { module, table.unpack(ALL) }, env)).stdout, "read from the store")
end)

t.device_test("a worker that something else kills costs no config", function(env)
  local run = disturbed(t.many_pauses(3, 3000), t.fresh(env), 4, "pkill -KILL -P $run -f 'worker gpu'", "--devices=0")
  t.contains(run.stdout, "3 kernels, 18 configs (0 failed)")
end)

t.test("a list of GPUs is checked", function()
  for devices, cause in pairs({ ["0,7"] = "there is no device 7", ["1,1"] = "GPU 1 twice", ["0,"] = "as in 0,1" }) do
    local run = t.sweep(t.many_pauses(1, 10), four(), "--devices", devices)
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2)
  end
end)

t.test("a GPU takes a kernel whose configs have all compiled first, and any other only when it is idle", function()
  local pool = require("kscript.workers.gpu_pool").new({})
  local function yes()
    return true
  end
  local taken = {}
  local gpu = { has_room = yes }
  pool.usable = { gpu }
  for name, facts in pairs({ compiling = { 9, true }, light = { 1, false }, heavy = { 2, false } }) do
    pool:add_client({
      urgency = function() return facts[1] end,
      expects_more = function() return facts[2] end,
      has_work = function() return not util.find(taken, name) end,
      send_next = function() table.insert(taken, name) end,
    })
  end
  gpu.is_busy = yes
  for _ = 1, 3 do
    pool:hand_out_work()
  end
  t.assertEquals(taken, { "heavy", "light" })
  gpu.is_busy = function() return false end
  pool:hand_out_work()
  t.assertEquals(taken, { "heavy", "light", "compiling" })
end)
