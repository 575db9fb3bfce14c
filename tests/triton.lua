-- What the tests of programs that launch Triton kernels share. Their programs are in tests/triton/.
local entries = require("kscript.data.entries")
local files = require("kscript.base.files")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local releases = require("releases")
local t = require("support")
local util = require("kscript.base.util")

local triton = {}

--- Each release of Triton that the hooks and the export are tested against, with a PyTorch that has it.
triton.RELEASES = { { "3.5", "2.9" }, { "3.6", "2.11" }, { "3.9", "2.16" } }

local caches = {}

--- The environment of a PyTorch release. Its programs share one cache of Triton's, which keeps them quick.
function triton.environment(torch)
  local env = releases.importable(torch or "2.11")
  caches[env.KSCRIPT_PYTHON] = caches[env.KSCRIPT_PYTHON] or t.folder()
  return util.merge(env, { TRITON_CACHE_DIR = caches[env.KSCRIPT_PYTHON] })
end

local function without_gpu(env, words)
  local folder = t.folder()
  return { env.KSCRIPT_PYTHON, "tests/triton/no_gpu.py", folder, table.unpack(words) }, function(run)
    t.assertEquals(run.code, 0, run.stderr)
    local report = json.decode(files.read(folder .. "/report.json"))
    return util.merge(report, { cubins = folder, stderr = run.stderr, stdout = run.stdout })
  end
end

--- Runs a program on the driver that only lists launches, and returns its report.
function triton.run(env, ...)
  local command, report = without_gpu(env, { ... })
  local words = { "env" }
  for name, value in pairs(env) do
    table.insert(words, name .. "=" .. value)
  end
  return report(t.shell(table.concat(util.map(util.extend(words, command), t.quote), " ")))
end

--- Captures such a run, and returns its report with the `folder`.
function triton.capture(env, options, ...)
  local command, report = without_gpu(env, { ... })
  local folder = t.folder()
  local args = util.extend({ "capture", "--out", folder, "--no-report", table.unpack(options) }, { "--" })
  return util.merge(report(t.run(util.extend(args, command), env)), { folder = folder })
end

--- The kernels of a module that have this name.
function triton.named(module, name)
  return util.filter(ks.open(module), function(kernel)
    return kernel.name == name
  end)
end

--- A copy of a capture, with this params.lua.
function triton.with_params(folder, text)
  local copy = t.folder({ ["params.lua"] = 'local ks = require("kscript")\n' .. text })
  t.shell(("cp -r %s/jit %s"):format(t.quote(folder), t.quote(copy)))
  return copy
end

function triton.views(kernel)
  local setup, blobs = kernel_type.runnable(kernel).setup()
  local by_name = {}
  for _, view in ipairs(setup.views) do
    by_name[view.name] = util.merge(view, { data = view.fill and blobs[view.fill.blob or ""] })
  end
  return by_name
end

function triton.notes(kernel)
  return table.concat(kernel_type.notes(kernel), "\n")
end

--- An entry for t.results in which the default takes 10 us and `pick` 5. `also` are further configs that passed.
function triton.picked(kernel, pick, also)
  local default = util.plain(kernel.default)
  local passed = util.extend({ default, util.merge(default, pick) }, also or {})
  local entry = { name = kernel.name, meta = util.plain(kernel.meta), default = default }
  entry.pin = entries.pin(kernel_type.runnable(kernel).pin(passed, { arch = "sm_90" }))
  for i, c in ipairs(passed) do
    t.assertNil(kernel.space:why_invalid(c))
    entry[i] = { i == 2 and 5 or 10, config = c }
  end
  return entry
end

--- The path of the export of such entries.
function triton.export(...)
  local run = t.export(t.results(...), "kscript_picks.py")
  t.assertEquals(run.code, 0, run.stdout .. run.stderr)
  return run.path
end

--- Each launch of a run as text: its name, its grid, and these values of its config.
function triton.launched(report, ...)
  local names = { ... }
  return util.map(report.launches, function(launch)
    local values = util.map(names, function(name)
      return tostring(launch.config[name] or "-")
    end)
    return ("%s %s %s"):format(launch.name, table.concat(launch.grid, "x"), table.concat(values, " "))
  end)
end

return triton
