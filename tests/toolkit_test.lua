-- Finding and choosing CUDA. The installations are made of links to the real NVRTC and the real headers.
local files = require("kscript.base.files")
local t = require("support")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")
local uv = require("luv")

local real = toolkit.compiler()
local MAJOR = tonumber(real.nvrtc:match("%d+$"))
local STANDIN = t.root .. "/build/standin/libcuda.so.1"
local SET_OF = { cccl = "cccl", cub = "cccl", cuda = "cccl", nv = "cccl", thrust = "cccl", crt = "crt" }

local function link(target, path)
  files.make_folders(files.parent(path))
  uv.fs_symlink(target, path)
end

--- Takes the folder for NVRTC, and one for each set of headers that is wanted: runtime, cccl and crt.
local function install(folders, major)
  link(real.nvrtc, ("%s/libnvrtc.so.%d"):format(folders.lib, major or MAJOR))
  link(real.builtins, ("%s/libnvrtc-builtins.so.%d.0"):format(folders.lib, major or MAJOR))
  for _, include in ipairs(real.includes) do
    for _, path in ipairs(files.list(include)) do
      local folder = folders[SET_OF[files.name(path)] or "runtime"]
      if folder then link(path, folder .. "/" .. files.name(path)) end
    end
  end
end

local function toolkit_with(sets, major)
  local root = t.folder()
  local folders = { lib = root .. "/lib" }
  for set in sets:gmatch("%S+") do
    folders[set] = root .. "/include"
  end
  install(folders, major)
  link(STANDIN, ("%s/lib/libcupti.so.%d"):format(root, major or MAJOR))
  return root
end

local function whole(major)
  return toolkit_with("runtime cccl crt", major)
end

--- A whole toolkit whose NVRTC refuses every architecture, as an old one does a new GPU's.
local function too_old()
  local root = whole()
  local source = t.folder({ ["old.c"] = [[
    #include <dlfcn.h>
    int nvrtcCompileProgram(void *program, int count, const char **options) {
      const char *unknown = "--gpu-architecture=sm_999";
      int (*compile)(void *, int, const char **) = dlsym(dlopen(REAL, RTLD_LAZY), "nvrtcCompileProgram");
      return compile(program, 1, &unknown);
    }]] }) .. "/old.c"
  local library = ("%s/lib/libnvrtc.so.%d"):format(root, MAJOR)
  os.remove(library)
  local built = t.shell(("cc -shared -fPIC %s %s -Wl,--no-as-needed %s -Wl,-rpath,%s -ldl -o %s"):format(
    t.quote(('-DREAL="%s"'):format(real.nvrtc)), t.quote(source), t.quote(real.nvrtc),
    t.quote(files.parent(real.nvrtc)), t.quote(library)))
  t.assertEquals(built.code, 0, built.stderr)
  return root
end

local function in_order(first, second, more)
  return t.standin(util.merge({ KSCRIPT_CUDA = "", CUDA_HOME = first, CUDA_PATH = second }, more))
end

--- The doctor's run, and its rows by part.
local function doctor(env)
  local run, rows = t.recipe("doctor", {}, env), {}
  for _, row in ipairs(run.report.rows) do
    rows[row.part] = row
  end
  return run, rows
end

local function with_header(header)
  return t.module(t.twice({ t.RIGHT }),
    { ["k.cu"] = ("#include <%s>\n"):format(header) .. files.read("tests/modules/cases.cu") })
end

local function check_passed_over(bad, good, reason, settings)
  local env = in_order(bad, good, settings)
  local run, rows = doctor(env)
  t.assertEquals({ run.code, rows.NVRTC.state, rows["other NVRTC"].state }, { 0, "ok", "passed over" }, run.stdout)
  t.contains(rows.NVRTC.details, good)
  t.contains(rows["other NVRTC"].details, bad, reason)
  t.expect(t.sweep(with_header("cuda/std/cstdint"), env), { "ok" })
  return rows
end

t.test("an installation that lacks headers is passed over, and the doctor says so", function()
  local good = whole()
  check_passed_over(toolkit_with("runtime"), good, "lacks the headers of CCCL and crt")
  check_passed_over(toolkit_with("runtime cccl"), good, "lacks the headers of crt")
  check_passed_over(toolkit_with(""), good, "lacks the headers of the CUDA runtime")
end)

t.test("an NVRTC that does not load is passed over", function()
  local broken = t.folder({ ["lib/libnvrtc.so.13"] = "" })
  check_passed_over(broken, whole(), "file too short")
end)

t.test("a CUDA that is older than the GPU is passed over, for compiling and for timing", function()
  local old, good = too_old(), whole()
  local rows = check_passed_over(old, good, "cannot compile for sm_90")
  t.contains(rows.CUPTI.details, good)
  t.contains(rows["other CUPTI"].details, old, "does not support sm_90")
  t.contains(t.sweep(with_header("cstdint"), t.standin({ KSCRIPT_CUDA = old })).stderr, "cannot compile for sm_90",
    "pip install 'cuda-toolkit[")
end)

t.test("a CUDA that is newer than the driver is passed over, and is still of use for only compiling", function()
  local new, good, driver = whole(13), whole(12), { STANDIN_DRIVER = 12080 }
  local rows = check_passed_over(new, good, "the driver only for CUDA 12.8", driver)
  t.contains(rows.CUPTI.details, good)
  local env, module = t.standin(util.merge(driver, { KSCRIPT_CUDA = new })), with_header("cstdint")
  t.expect(t.compile(module, env), { "compiled" })
  local run = t.sweep(module, env)
  t.assertEquals({ run.code, doctor(env).code }, { 1, 1 })
  t.contains(run.stderr, "the driver only for CUDA 12.8", "cccl,nvcc,cupti]==12.9.*")
end)

t.test("with only PyTorch's wheels, what needs no more runs, and the rest says what to install", function()
  local env = t.standin({ KSCRIPT_CUDA = toolkit_with("runtime") })
  for _, header in ipairs({ "cstdint", "cuda_bf16.h" }) do
    t.expect(t.sweep(with_header(header), env), { "ok" })
  end
  local run, rows = doctor(env)
  t.assertEquals({ run.code, rows.NVRTC.state }, { 0, "limited" })
  local advice = ("cupti]==%s.*'"):format(rows.NVRTC.version)
  t.contains(run.stdout, advice)
  for _, header in ipairs({ "cub/block/block_reduce.cuh", "mma.h", "type_traits" }) do
    t.contains(t.expect(t.compile(with_header(header), env), { "compile_error" }).stdout, advice)
  end
  t.assertNotStrContains(t.compile(with_header("mine.h"), env).stdout, advice)
end)

t.test("an architecture that no NVRTC knows is a compile error that names each one", function()
  local run = t.sweep(with_header("cstdint"), { KSCRIPT_CUDA = whole() }, "--compile-only", "--arch", "sm_999")
  t.contains(t.expect(run, { "compile_error" }).stdout, "libnvrtc.so." .. MAJOR .. ": it cannot compile for sm_999")
end)

t.test("a warm choice loads no NVRTC", function()
  local code = [[require("kscript.toolchain.toolkit").compiler("sm_90")
    io.write(tostring(io.open("/proc/self/maps"):read("a"):find("libnvrtc") ~= nil))]]
  local env = in_order(too_old(), whole())
  t.assertEquals({ t.lua(code, env).stdout, t.lua(code, env).stdout }, { "true", "false" })
end)

t.test("when NVRTC fails, the doctor shows the cause", function()
  local root = whole()
  os.remove(root .. "/include/cuda_fp16.h")
  assert(files.write(root .. "/include/cuda_fp16.h", '#warning first; then\n#error this is; the cause\n'))
  local run = doctor(t.standin({ KSCRIPT_CUDA = root }))
  t.assertEquals(run.code, 1)
  t.contains(run.stdout, "this is; the cause")
end)

local function wheels_of_12()
  local venv = t.folder()
  local nvidia = venv .. "/lib/python3.12/site-packages/nvidia"
  install({ lib = nvidia .. "/cuda_nvrtc/lib", runtime = nvidia .. "/cuda_runtime/include",
    cccl = nvidia .. "/cuda_cccl/include", crt = nvidia .. "/cuda_nvcc/include" }, 12)
  link(STANDIN, nvidia .. "/cuda_cupti/lib/libcupti.so.12")
  return nvidia, { venv, files.parent(nvidia), nvidia, nvidia .. "/cuda_nvrtc", nvidia .. "/cuda_runtime/" }
end

t.test("KSCRIPT_CUDA can name CUDA 12's wheels, by any folder that leads to them", function()
  local nvidia, names = wheels_of_12()
  for _, name in ipairs(names) do
    local _, rows = doctor(t.standin({ KSCRIPT_CUDA = name }))
    t.assertEquals({ rows.NVRTC.state, rows.NVRTC.details, rows.CUPTI.details },
      { "ok", nvidia .. "/cuda_nvrtc/lib/libnvrtc.so.12", nvidia .. "/cuda_cupti/lib/libcupti.so.12" }, name)
  end
end)

t.test("conda's layout on an ARM server is found", function()
  local prefix = t.folder()
  local target = prefix .. "/targets/sbsa-linux"
  local include = target .. "/include"
  install({ lib = target .. "/lib", runtime = include, cccl = include, crt = include })
  local run = t.lua([[
    require("luv").os_uname = function() return { machine = "aarch64" } end
    local nvrtc = ks.installed().nvrtc
    print(nvrtc.path, nvrtc.problem, nvrtc.limit)]],
    { KSCRIPT_CUDA = "", CUDA_HOME = "", CUDA_PATH = "", CONDA_PREFIX = prefix })
  t.assertEquals(run.stdout, ("%s/lib/libnvrtc.so.%d\tnil\tnil\n"):format(target, MAJOR))
end)
