-- Workers on a real Ray cluster, on loopback.
local files = require("kscript.base.files")
local json = require("kscript.json")
local python = require("kscript.toolchain.python")
local t = require("support")
local util = require("kscript.base.util")

--- Runs shell lines beside a cluster. `kscript NAME ARGS` there saves its results, stderr and exit code under NAME.
--- Where namespaces are allowed, the runner's program, modules and temporary files are hidden from the nodes.
local function on_cluster(env, nodes, modules, lines)
  local ok, executable = pcall(python.with_ray)
  if not ok then t.skip("no Ray") end
  local folder, private = t.folder(), t.quote(t.folder())
  local can_hide = t.shell("unshare -rm mount -t tmpfs none " .. private).code == 0
  local script = {
    can_hide and "mount -t tmpfs none " .. private or "",
    ("cd %s; mkdir tmp"):format(private),
    ("cp %s program; export TMPDIR=$PWD/tmp KSCRIPT_PYTHON=%s OUT=%s"):format(t.quote(t.program), t.quote(executable),
      t.quote(folder)),
    'kscript() { n=$OUT/$1; shift; ./program "$@" --json "$n.json" >/dev/null 2>"$n.err"; echo $? >"$n.code"; }',
  }
  for name, path in pairs(modules) do
    table.insert(script, ("cp -r %s %s"):format(t.quote(path), name))
  end
  files.write(folder .. "/script", table.concat(script, "\n") .. "\n" .. lines)
  local shell = can_hide and "unshare -rm sh " or "sh "
  local words = { executable, "-B", "tests/ray_cluster.py", folder, shell .. t.quote(folder .. "/script") }
  for _, node in ipairs(nodes) do
    table.insert(words, "--node=" .. node)
  end
  local settings = util.map(util.sorted_keys(env), function(name)
    return t.quote(name .. "=" .. env[name])
  end)
  local whole = t.shell(("env %s %s"):format(table.concat(settings, " "), table.concat(util.map(words, t.quote), " ")))
  t.assertEquals(whole.code, 0, whole.stderr)
  return setmetatable({ folder = folder }, { __index = function(_, name)
    local stem = folder .. "/" .. name
    local run = { code = tonumber((files.read(stem .. ".code"))), stderr = files.read(stem .. ".err"), stdout = "" }
    return t.read_report(run, stem .. ".json")
  end })
end

--- All of a report that does not depend on how long things took.
local function untimed(run)
  t.assertEquals(run.code, 0, run.stderr)
  return util.map(run.report.kernels, function(kernel)
    return { kernel.name, kernel.check, kernel.finish and kernel.best, util.map(kernel.results, function(r)
      return json.encode({ r.config, r.status, r.message or false, r.regs or false })
    end) }
  end)
end

local function faults()
  return t.module(t.twice({ t.RIGHT, t.TRAP, t.HANG, t.ONE_OFF, t.ALSO_RIGHT }))
end

t.test_once("two nodes give what a local run gives, and lose nothing when one of them is killed", function()
  local env = t.fresh(t.standin())
  local many = t.module(util.map({ 1, 2, 3, 4, 5, 6 }, function(i) -- each config is a build of its own
    return ([[name = "k%d", entry = "pause_for", params = { N = ks.range(1, 4) }, args = function() return {} end,
      defines = function(c) return { UNUSED = c.N + 10 * %d } end,
      launch = function(c) return { grid = 1, block = 1, args = { ks.i64(3000000 * (1 + math.abs(c.N - 2))) } } end,
    ]]):format(i, i)
  end))
  local modules = { faults = faults(), many = many, triton = t.root .. "/examples/softmax" }
  local runs = on_cluster(env, { "1,1", "1,1" }, modules, ([[
    each() {
      export KSCRIPT_CACHE_DIR=$PWD/$1
      kscript $1_faults sweep_configs faults --timeout=2 $2
      kscript $1_triton sweep_configs triton --sample=2 --compile-only --arch=sm_90 $2
      kscript $1_many profile_graph many --strategy=exhaustive --rounds=3 $2
    }
    each local; each ray --ray=$CLUSTER
    kscript one tune many --ray=$CLUSTER --devices=0 --strategy=exhaustive --rounds=3
    ls $OUT/node*/tmp | grep -c ^kscript- >$OUT/left
    export KSCRIPT_CACHE_DIR=$PWD/killed
    kscript killed profile_graph many --strategy=exhaustive --rounds=9 --ray=$CLUSTER & run=$!
    while kill -0 $run && ! pgrep -f 'kscript --worker gpu' | sed -n 2p | grep -q .; do sleep 0.1; done
    %s; touch $OUT/kill; wait
  ]]):format(t.until_stored(6, {})))
  for _, name in ipairs({ "faults", "triton", "many" }) do
    t.assertEquals(untimed(runs["ray_" .. name]), untimed(runs["local_" .. name]))
    t.assertEquals(runs["ray_" .. name].report.compiled, runs["local_" .. name].report.compiled)
    t.assertNotStrContains(runs["ray_" .. name].stderr, "warning")
  end
  t.expect(runs.ray_faults, { "ok", "crash", "timeout", "wrong_result", "ok" })
  local devices = runs.ray_many.report.devices
  t.assertTrue(#devices == 2 and devices[1].measured > 0 and devices[2].measured > 0)
  t.assertEquals({ #runs.one.report.devices, runs.one.report.measured }, { 1, 0 })
  t.assertEquals(files.read(runs.folder .. "/left"), "0\n")
  t.assertEquals(untimed(runs.killed), untimed(runs.local_many))
  t.contains(runs.killed.stderr, "is left out, and the others take its work")
end)

t.test_once("a node's other compiler is not used, and a cluster with no GPU says so", function()
  local other = t.toolkit()
  t.shell(("cp -L %s %s.new && echo >>%s.new && mv %s.new %s"):gsub("%%s", t.quote(other .. "/lib/libnvrtc.so.13")))
  local runs = on_cluster(t.fresh(t.standin()), { "1,0,KSCRIPT_CUDA=" .. other }, { faults = faults() }, [[
    kscript compiling sweep_configs faults --compile-only --arch=sm_90 --ray=$CLUSTER
    kscript timing sweep_configs faults --ray=$CLUSTER]])
  t.expect(runs.compiling, { "compiled", "compiled", "compiled", "compiled", "compiled" })
  t.assertStrContains(runs.compiling.stderr, "left out: it has NVRTC .*, and this machine NVRTC", true)
  t.contains(runs.timing.stderr, "has no GPU")
  t.assertEquals(runs.timing.code, 1)
end)

t.test_once("each worker has its own GPU on a node where Ray does not set CUDA_VISIBLE_DEVICES", function()
  local log = t.folder() .. "/visible"
  local node = "1,2,RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES=1,STANDIN_VISIBLE_LOG=" .. log
  local runs = on_cluster(t.fresh(t.standin()), { node }, { many = t.many_pauses(6, 300) },
    "kscript both tune many --strategy=exhaustive --ray=$CLUSTER")
  t.assertEquals(runs.both.code, 0, runs.both.stderr)
  t.assertEquals(t.shell("sort -u " .. t.quote(log)).stdout, "0\n1\n")
end)

t.test("Ray is needed only with --ray, and a cluster that is not there is named", function()
  local without = t.folder({ python = "#!/bin/sh\nexec python3 -S \"$@\"\n" }) .. "/python"
  t.shell("chmod +x " .. t.quote(without))
  local env, module = t.standin({ KSCRIPT_PYTHON = without, PYTHONPATH = "" }), t.module(t.twice({ t.RIGHT }))
  t.expect(t.sweep(module, env), { "ok" })
  t.contains(t.sweep(module, env, "--ray=auto").stderr, "pip install ray")
  local ok, executable = pcall(python.with_ray)
  if not ok then t.skip("no Ray") end
  local socket = require("luv").new_tcp() -- bound, and not listening
  socket:bind("127.0.0.1", 0)
  local address = "127.0.0.1:" .. socket:getsockname().port
  local run = t.sweep(module, t.standin({ KSCRIPT_PYTHON = executable }), "--ray", address)
  socket:close()
  t.contains(run.stderr, "cannot use Ray at " .. address, "refused")
  t.assertEquals(run.code, 1)
end)

t.gpu_test("a GPU on Ray gives what it gives without", function(env)
  local runs = on_cluster(t.fresh(env), { "4,1" }, { faults = faults(), triton = t.root .. "/examples/softmax" }, [[
    kscript there sweep_configs faults triton --timeout=2 --ray=$CLUSTER
    kscript here sweep_configs faults triton --timeout=2]])
  t.assertEquals(untimed(runs.there), untimed(runs.here))
  t.assertEquals({ runs.there.report.timer, runs.there.stderr }, { "cupti", "" })
end)
