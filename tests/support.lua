-- What the tests share: LuaUnit's assertions, temporary files, and running the program.
local files = require("kscript.base.files")
local json = require("kscript.json")
local lfs = require("lfs")
local lu = require("luaunit")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")
local uv = require("luv")

local t = setmetatable({ tests = {} }, { __index = lu })

t.root = lfs.currentdir()
t.program = uv.exepath()
local scratch = files.temporary_folder()
uv.os_setenv("KSCRIPT_CACHE_DIR", scratch .. "/cache")
uv.os_setenv("XDG_STATE_HOME", scratch .. "/state")

function t.clean_up()
  files.remove_tree(scratch)
end

function t.test(name, run)
  table.insert(t.tests, { name = name, run = run })
end

--- A test of something other than this program's C, which the sanitized build need not repeat.
function t.test_once(name, run)
  if not t.program:find("sanitized$") then t.test(name, run) end
end

function t.skip(reason)
  error({ skip = reason })
end

function t.contains(text, ...)
  for _, part in ipairs({ ... }) do
    lu.assertStrContains(text, part)
  end
end

function t.fails(part, f, ...)
  local ok, failure = pcall(f, ...)
  lu.assertFalse(ok, "expected an error with: " .. part)
  t.contains(tostring(failure), part)
end

--- A new folder that holds these files.
function t.folder(contents, name)
  local folder = uv.fs_mkdtemp(scratch .. "/XXXXXX") .. (name and "/" .. name or "")
  files.make_folders(folder)
  for path, text in pairs(contents or {}) do
    files.make_folders(files.parent(folder .. "/" .. path))
    assert(files.write(folder .. "/" .. path, text))
  end
  return folder
end

--- A module whose kernels have these fields. Its source is tests/modules/cases.cu unless `extra` has a k.cu.
function t.module(fields, extra)
  local kernels = util.map(type(fields) == "table" and fields or { fields }, function(one)
    return 'ks.kernel({ source = "k.cu",\n' .. one .. "\n}),"
  end)
  return t.folder(util.merge({
    ["k.cu"] = files.read("tests/modules/cases.cu"),
    ["module.lua"] = 'local ks = require("kscript")\nreturn {\n' .. table.concat(kernels, "\n") .. "\n}\n",
  }, extra))
end

function t.shared(path)
  local full = (os.getenv("KSCRIPT_SHARED") or t.root .. "/../shared") .. "/" .. path
  return lfs.attributes(full) and full or t.skip("there is no " .. path .. " among the shared inputs")
end

function t.quote(word)
  return "'" .. tostring(word):gsub("'", "'\\''") .. "'"
end

function t.command(args, environment)
  local words = { "env" }
  for name, value in pairs(environment or {}) do
    table.insert(words, t.quote(name .. "=" .. value))
  end
  return table.concat(util.extend(words, util.map({ t.program, table.unpack(args) }, t.quote)), " ")
end

function t.shell(command)
  local stderr = scratch .. "/stderr"
  local pipe = assert(io.popen(("{ %s\n} 2>%s </dev/null"):format(command, t.quote(stderr))))
  local run = { stdout = pipe:read("a") }
  run.code, run.stderr = select(3, pipe:close()), files.read(stderr)
  lu.assertNil(run.stderr:find("Sanitizer") or run.stderr:find("runtime error:"), run.stderr)
  return run
end

function t.run(args, environment)
  return t.shell(t.command(args, environment))
end

function t.need(program)
  if t.shell("command -v " .. t.quote(program)).code ~= 0 then t.skip("there is no " .. program) end
end

function t.need_nvcc()
  if not toolkit.program("nvcc") then t.skip("there is no nvcc") end
end

--- Pipes lines to the REPL.
function t.repl(lines, args, environment)
  local input = t.folder({ input = lines }) .. "/input"
  return t.shell(("cat %s | %s"):format(t.quote(input), t.command({ "-i", table.unpack(args or {}) }, environment)))
end

function t.read_report(run, path)
  run.path = path
  run.report = files.is_file(path) and json.decode(files.read(path)) or nil
  run.kernel = run.report and (run.report.kernels or {})[1]
  run.results = run.kernel and run.kernel.results
  run.statuses = util.map(run.results or {}, function(result)
    return result.status
  end)
  return run
end

--- Runs a recipe with --json, and adds the `report`, its first `kernel`, and that one's `results` and `statuses`.
function t.recipe(recipe, args, environment)
  local path = t.folder() .. "/out.json"
  return t.read_report(t.run({ recipe, "--json", path, table.unpack(args) }, environment), path)
end

function t.sweep(module, environment, ...)
  return t.recipe("sweep_configs", { module, ... }, environment)
end

function t.compile(module, environment, ...)
  return t.sweep(module, environment, "--compile-only", "--arch", "sm_90", ...)
end

--- The shell command for a slow run that needs no GPU: one worker compiles a sample of rmsnorm.
function t.slow_command(sample, environment)
  local module = "tests/modules/rmsnorm"
  return t.command({ "sweep_configs", module, "--compile-only", "--arch", "sm_90", "--sample", sample, "--jobs", 1 },
    environment)
end

function t.expect(run, statuses)
  lu.assertEquals(run.statuses, statuses, run.stdout .. run.stderr)
  return run
end

--- Runs Lua in another process, and fails if that does. `ks` and `t`, for assertions, are there.
function t.lua(code, environment)
  local script = ('package.path = %q local ks, t = require("kscript"), require("luaunit") '):format(package.path)
  local run = t.run({ t.folder({ ["script.lua"] = script .. code }) .. "/script.lua" }, environment)
  lu.assertEquals(run.code, 0, run.stderr)
  return run
end

--- Gives a command to ks.execute, and returns what that changed in it and what the command printed.
function t.execute(command, options, environment)
  local code = ([[local json = require("kscript.json")
    local run = ks.execute(json.decode(%q), json.decode(%q))
    print(json.encode(run.changed))
    return run.code]]):format(json.encode(command), json.encode(options))
  local printed, last_line = t.lua(code, environment).stdout:match("^(.-)([^\n]*)\n$")
  return json.decode(last_line), printed
end

--- A toolkit with the real compiler and headers, and this CUPTI or none.
function t.toolkit(cupti)
  local real, root = toolkit.compiler(), t.folder()
  files.make_folders(root .. "/lib")
  for _, path in ipairs({ real.nvrtc, real.builtins }) do
    assert(uv.fs_symlink(uv.fs_realpath(path), root .. "/lib/" .. files.name(path)))
  end
  assert(uv.fs_symlink(real.includes[1], root .. "/include"))
  if cupti then assert(uv.fs_symlink(cupti, root .. "/lib/libcupti.so.13")) end
  return root
end

local standin_toolkit = util.once(function()
  return t.toolkit(t.root .. "/build/standin/libcuda.so.1")
end)

--- The environment in which the stand-in plays the GPU.
function t.standin(settings)
  return util.merge({ LD_LIBRARY_PATH = t.root .. "/build/standin", KSCRIPT_CUDA = standin_toolkit() }, settings)
end

local has_gpu = util.once(function()
  return t.run({ "-e", "return #ks.devices() > 0" }).code == 0
end)

function t.gpu_test(name, run)
  t.test(name .. " [gpu]", function()
    if not has_gpu() then t.skip("no GPU") end
    run({})
  end)
end

--- A GPU test in which another program is traced. It is given an environment with an empty cache for Inductor.
function t.foreign_test(name, run)
  t.gpu_test(name, function()
    if t.program:find("sanitized$") then t.skip("no other program can load the sanitized tracer") end
    run({ TORCHINDUCTOR_CACHE_DIR = t.folder(), TORCHINDUCTOR_COMPILE_THREADS = 1 })
  end)
end

function t.need_sm_90(feature)
  local is_new = t.lua("print(ks.device().arch:match('%d+') + 0 >= 90)").stdout == "true\n"
  if not is_new then t.skip(feature .. " needs sm_90") end
end

--- A test for both the stand-in and a real GPU. It is given the environment to use.
function t.device_test(name, run)
  t.test(name .. " [stand-in]", function()
    run(t.standin())
  end)
  t.gpu_test(name, run)
end

--- The fields of a module for cases.cu's `twice`, whose MODE param picks what goes wrong.
function t.twice(modes, more, input_options)
  return ([[
    name = "twice", params = { MODE = { %s } }, defines = {},
    args = function() return { ks.output("f32", { 4096 }), ks.input("f32", { 4096 }, %s), ks.i32(4096) } end,
    launch = function(c, _, _, a) return { grid = 4, block = 64, args = { a[1], a[2], a[3], ks.i32(c.MODE) } } end,
    %s]]):format(table.concat(modes, ", "), input_options or "nil", more or "")
end

t.RIGHT, t.TRAP, t.HANG, t.ONE_OFF, t.FIRST_HALF, t.SECOND_HALF = 0, 1, 2, 3, 4, 5
t.PAST_END, t.BEFORE_START, t.CHANGE_INPUT, t.ZEROS, t.NANS, t.ALSO_RIGHT = 6, 7, 8, 9, 10, 11

--- A module whose kernel pauses for `microseconds`, an expression of the config `c` and the shape `s`.
function t.pauses(values, microseconds, shape)
  return t.module(([[
    name = "pause_for", params = { N = %s }, shape = %s, defines = {}, args = function() return {} end,
    launch = function(c, s) return { grid = 1, block = 1, args = { ks.i64(math.floor(1000 * (%s))) } } end,
  ]]):format(values, shape or "{}", microseconds))
end

--- The same environment with a store of its own, and the stand-in's pauses free of noise.
function t.fresh(env)
  return util.merge(env, { KSCRIPT_CACHE_DIR = t.folder(), STANDIN_EXACT = 1 })
end

--- A field of each item.
function t.each(list, field)
  return util.map(list, function(item)
    return item[field] or false
  end)
end

--- A module of `count` kernels, each with its own pauses of about this many microseconds. N=2 is the fastest of each.
function t.many_pauses(count, microseconds)
  local kernels = {}
  for i = 1, count do
    kernels[i] = ([[name = "k%d", entry = "pause_for", params = { N = ks.range(1, 6) }, defines = {},
      args = function() return {} end,
      launch = function(c) return { grid = 1, block = 1, args = { ks.i64(%d * (1 + math.abs(c.N - 2)) + c.N) } } end,
    ]]):format(i, 1000 * microseconds + 10 * i)
  end
  return t.module(kernels)
end

--- A shell loop that waits until the store in this environment has that many measurements, or the process $run ends.
function t.until_stored(count, env)
  local code = ("local n = 0 for _, row in ipairs(ks.store():list()) do n = n + row.configs end return n >= %d")
  return ("while kill -0 $run && ! %s; do sleep 0.02; done"):format(t.command({ "-e", code:format(count) }, env))
end

--- What a C program that includes the header, as p.h, prints. It must be C++ too.
function t.printed_by(header, before, arguments)
  local source = ('#include <stdio.h>\n%s\n#include "p.h"\nint main(void) { printf(%s); }\n'):format(before, arguments)
  local folder = t.folder({ ["p.h"] = header, ["m.c"] = source })
  local command = "cd %s && c++ -Wall -Werror -fsyntax-only -x c++ m.c && cc -Wall -Werror -trigraphs m.c && ./a.out"
  local run = t.shell(command:format(t.quote(folder)))
  lu.assertEquals(run.code, 0, run.stderr)
  return run.stdout
end

function t.export(module, name, ...)
  local path = t.folder() .. "/" .. name
  local run = t.run({ "export", module, "--out", path, ... })
  run.path, run.text = path, files.read(path)
  return run
end

--- A results file. Each kernel is a list of { time, fields... } for the configs N=1, N=2..., and may have fields too.
function t.results(...)
  local kernels = util.map({ ... }, function(given, k)
    local kernel = util.merge({ name = "k" .. k, key = "key" .. k, default = { N = 1 }, results = {} }, given)
    local least = math.huge
    for i, r in ipairs(given) do
      local outcome = { config = { N = i }, status = r[1] and "ok" or "crash", time_us = r[1] or nil }
      outcome.message, outcome.interval_us = not r[1] and "failed" or nil, r[1] and { r[1] - 0.1, r[1] + 0.1 } or nil
      kernel.results[i], kernel[i] = util.merge(outcome, r), nil
      kernel.results[i][1] = nil
      if r[1] and r[1] < least then least, kernel.best = r[1], kernel.results[i].config end
    end
    return kernel
  end)
  local report = { format = "kscript-results", version = 1, device = { name = "Some GPU", arch = "sm_90" } }
  report.kernels = kernels
  return t.folder({ ["r.json"] = json.encode(report) }) .. "/r.json"
end

--- A results file with every combination of the axes for which `time_of` gives a time, or false for a failure.
function t.landscape(axes, default, time_of)
  local kernel = { default = default or json.null }
  for c in require("kscript.data.space").new(axes):each() do
    if time_of(c) ~= nil then table.insert(kernel, { time_of(c), config = c }) end
  end
  return t.results(kernel)
end

--- Results in which each of these kernels is fastest with a config that is one step from its default.
function t.other_picks(kernels)
  return t.results(table.unpack(util.map(kernels, function(kernel)
    local others = kernel.space:neighbours(kernel.default, { all = true })
    local entry = { name = kernel.name, meta = util.plain(kernel.meta), default = util.plain(kernel.default) }
    return util.extend(entry, { { 10, config = entry.default }, { 5, config = others[#others] } })
  end)))
end

--- Runs Python scripts side by side, by default with a cache each, and returns the JSON that each printed.
function t.pythons(commands, cache)
  local python = require("kscript.toolchain.python").with_triton().executable
  local started = util.map(commands, function(words)
    local folder = t.folder()
    local line = "TORCHINDUCTOR_COMPILE_THREADS=1 TORCHINDUCTOR_CACHE_DIR=%s %s -B %s 2>%s"
    return { log = folder .. "/log", pipe = assert(io.popen(line:format(t.quote(cache or folder), t.quote(python),
      table.concat(util.map(words, t.quote), " "), t.quote(folder .. "/log")))) }
  end)
  local failures = {}
  local answers = util.map(started, function(one, i)
    local text = one.pipe:read("a")
    if one.pipe:close() then return json.decode(text) end
    table.insert(failures, table.concat(commands[i], " ") .. ":\n" .. files.read(one.log):sub(-1500))
  end)
  lu.assertTrue(not failures[1], table.concat(failures, "\n"))
  return answers
end

--- What each page shows in Chromium, as tests/look.py finds. None may have an error, or fetch anything.
function t.look(...)
  t.need("chromedriver")
  local run = t.shell("build/venv/bin/python -B tests/look.py " .. table.concat(util.map({ ... }, t.quote), " "))
  lu.assertEquals(run.code, 0, run.stderr)
  return table.unpack(util.map(json.decode(run.stdout), function(seen)
    lu.assertEquals({ seen.errors, seen.fetched, seen.foreign }, { {}, {}, 0 })
    return seen
  end))
end

--- Runs a recipe with --html, and returns the page's path and the run.
function t.page(recipe, args, environment)
  local path = t.folder() .. "/page.html"
  local run = t.recipe(recipe, { "--html", path, table.unpack(args) }, environment)
  lu.assertTrue(files.is_file(path), run.stderr)
  return path, run
end

--- The environment in which Python finds the files of the older PyTorch that is supported.
function t.older_torch()
  local folder = t.root .. "/build/older-torch"
  return files.is_folder(folder .. "/torch") and { PYTHONPATH = folder } or t.skip("no older PyTorch")
end

--- The bytes of a .npy file.
function t.npy(code, shape, data, fortran)
  local form = "{'descr': '%s', 'fortran_order': %s, 'shape': (%s,), }\n"
  local header = form:format(code, fortran and "True" or "False", table.concat(shape, ", "))
  return "\x93NUMPY\1\0" .. ("<s2"):pack(header) .. data
end

return t
