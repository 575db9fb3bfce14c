-- What the tests of several PyTorch releases share. `scripts/setup.sh releases` installs them in build/releases.
local files = require("kscript.base.files")
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local releases = {}

releases.ALL = { "2.9", "2.10", "2.11", "2.12", "2.13", "2.14", "2.15", "2.16" }
releases.SHARED = { "2.9", "2.12", "2.13", "2.16" } -- those with output among the shared inputs

--- The environment in which kscript uses that release.
function releases.environment(version)
  local python = ("%s/build/releases/%s/bin/python"):format(t.root, version)
  if not files.is_file(python) then t.skip("PyTorch " .. version .. " is not installed") end
  return { KSCRIPT_PYTHON = python, TRITON_DEFAULT_FP_FUSION = 1 }
end

--- The same, for a release that is installed whole and so can be imported.
function releases.importable(version)
  local env = releases.environment(version)
  local found = t.shell(("ls build/releases/%s/lib/*/site-packages/torch/lib/libtorch_cuda.so"):format(version))
  if found.code ~= 0 then t.skip("only the files of PyTorch " .. version .. " are installed") end
  return util.merge(env, { TORCHINDUCTOR_CACHE_DIR = t.folder(), PYTHONPYCACHEPREFIX = t.root .. "/build/pycache" })
end

--- The command that runs models with the real PyTorch, and a function that gives its report afterwards.
function releases.models(env, ...)
  local folder = t.folder()
  return { env.KSCRIPT_PYTHON, "tests/releases/run_models.py", folder, ... }, function()
    return util.merge(json.decode(files.read(folder .. "/report.json")), { folder = folder })
  end
end

local SUMMARY = [[
  local json, util = require("kscript.json"), require("kscript.base.util")
  local kernel_type = require("kscript.data.kernel")
  local given = json.decode(REQUEST)
  local function first_integers(data)
    local count = math.min(#data // 8, 4)
    return table.move({ ("i8"):rep(count):unpack(data) }, 1, count, 1, {})
  end
  local function summary(kernel)
    local found = { name = kernel.name, key = kernel.key, calls = kernel.calls, meta = util.plain(kernel.meta),
      shape = util.plain(kernel.shape), unsupported = kernel.unsupported }
    found.meta.source = nil
    if kernel.unsupported then return found end
    local own = kernel_type.runnable(kernel)
    found.default, found.candidates = util.plain(kernel.default), kernel.candidates
    found.notes = kernel_type.notes(kernel)
    found.grid, found.bytes, found.axes, found.views = select(2, own.traced_as()), kernel.bytes, {}, {}
    for _, axis in ipairs(kernel.space.axes) do
      found.axes[axis.name] = axis.values
    end
    found.configs = #kernel.space:list()
    local setup, blobs = own.setup()
    for _, view in ipairs(setup.views) do
      local data = view.fill and blobs[view.fill.blob or ""]
      found.views[view.name] = { role = view.role, shape = view.shape, strides = view.strides, storage = view.storage,
        integers = data and view.dtype == "i64" and first_integers(data) or nil }
    end
    if not given.cubins then return found end
    local plan = own.plan(kernel.default, { arch = "sm_90" })
    local built = require("kscript.api.runner").compile(plan.builds)[1]
    ks.write(given.cubins .. "/" .. kernel.key, require("kscript.compilers.built").cubin(built))
    found.scratch = util.map(plan.lower({ built.facts }).scratch.views, function(view)
      return { view.name, view.fill ~= nil }
    end)
    return found
  end
  print(json.encode(util.map(ks.open(given.modules, { shape = given.shape }), summary)))
]]

--- What kscript reads in these modules under that environment, and what it warned of. With `options.cubins`, each
--- default config is compiled into that folder.
function releases.read(env, modules, options)
  local request = json.encode(util.merge(options, { modules = modules }))
  local run = t.lua(("local REQUEST = %q\n"):format(request) .. SUMMARY, env)
  return json.decode(run.stdout), run.stderr
end

--- A cubin's instructions. The rest of it holds the path of its source.
function releases.machine_code(path)
  local cubin, parts = assert(files.read(path)), {}
  local sections = ("<I8"):unpack(cubin, 0x29)
  local entry_size, count = ("<I2I2"):unpack(cubin, 0x3B)
  for i = 0, count - 1 do
    local flags, _, offset, size = ("<I8I8I8I8"):unpack(cubin, sections + i * entry_size + 9)
    local is_code = flags & 4 ~= 0
    if is_code then table.insert(parts, cubin:sub(offset + 1, offset + size)) end
  end
  t.assertTrue(#parts > 0)
  return require("kscript.core").hash(table.concat(parts))
end

--- Holds each kernel's candidates against those that the real PyTorch gave. kscript may add to them the config that
--- ran, and one that Inductor adds after it has seen the registers.
function releases.check_candidates(kernels, expected)
  for _, kernel in ipairs(kernels) do
    local theirs = expected[kernel.key] or expected[kernel.name]
    t.assertNotNil(theirs, "PyTorch had no kernel with the key of " .. kernel.name)
    for i, config in ipairs(theirs) do
      local ours = util.merge({ num_stages = kernel.meta.num_stages }, kernel.candidates[i])
      for name, value in pairs(config) do
        config[name] = value == true and "True" or value == false and "False" or value
      end
      t.assertEquals(ours, config, kernel.name)
    end
    local may_add = kernel.meta.category == "reduction" and #theirs or 0
    t.assertTrue(#kernel.candidates <= #theirs + may_add, kernel.name)
  end
end

return releases
