-- The wheel: what it holds, and which Python and CUDA the program uses once pip has installed it.
local files = require("kscript.base.files")
local json = require("kscript.json")
local python = require("kscript.toolchain.python")
local t = require("support")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")
local uv = require("luv")

local TOOLS_PYTHON = t.root .. "/build/venv/bin/python" -- has pip and the build backend
local NO_CHOICES = "env -u KSCRIPT_PYTHON -u KSCRIPT_CUDA -u CUDA_HOME -u CUDA_PATH -u CONDA_PREFIX -u PYTHONPATH "

local function line(...)
  return table.concat(util.map({ ... }, t.quote), " ")
end

local function output(command)
  local run = t.shell(command)
  t.assertEquals(run.code, 0, run.stdout .. run.stderr)
  return (run.stdout:gsub("\n$", ""))
end

local wheel = util.once(function()
  output("env -u MAKEFLAGS make --silent wheel")
  local built = files.list(t.root .. "/build", "%.whl$")
  t.assertEquals(#built, 1)
  return built[1]
end)

local function pip(venv, ...)
  return line(TOOLS_PYTHON, "-m", "pip", "--python", venv.python, "--disable-pip-version-check", ...)
end

local function new_venv()
  local prefix = uv.fs_realpath(t.folder({}, "a venv"))
  output(line(python.with_triton().executable, "-m", "venv", "--without-pip", prefix))
  return { prefix = prefix, python = prefix .. "/bin/python3", program = prefix .. "/bin/kscript",
    site = files.list(prefix .. "/lib", "^python3")[1] .. "/site-packages" }
end

local function install(venv)
  output(pip(venv, "install", "--no-index", wheel()))
  return venv
end

--- Gives a folder of packages empty ones with these names, which is enough for a Python to be chosen.
local function add_packages(site, ...)
  for _, name in ipairs({ ... }) do
    files.make_folders(site .. "/" .. name)
    assert(files.write(("%s/%s/__init__.py"):format(site, name), ""))
  end
end

--- Lays out NVIDIA's wheels for CUDA 13, as links to the real NVRTC and headers, and returns the path of that NVRTC.
local function add_nvidia_wheels(site)
  files.make_folders(site .. "/nvidia")
  local root = site .. "/nvidia/cu13"
  assert(uv.fs_symlink(t.toolkit(), root))
  return root .. "/lib/" .. files.name(toolkit.compiler().nvrtc)
end

--- Another environment, with PyTorch and Triton, whose python3 the tests put on the PATH.
local on_path = util.once(function()
  local venv = new_venv()
  add_packages(venv.site, "triton", "torch")
  return venv
end)

local function run_installed(program, variables, ...)
  local path = t.quote(on_path().prefix .. "/bin") .. ':"$PATH"'
  return output(("cd / && %s PATH=%s %s %s"):format(NO_CHOICES, path, variables, line(program, ...)))
end

local function chosen_python(program, variables)
  local code = 'print(require("kscript.toolchain.python").best().executable)'
  return run_installed(program, variables or "", "-e", code)
end

local function listing(folder)
  return output(("cd %s && find . ! -type d | LC_ALL=C sort"):format(t.quote(folder)))
end

t.test_once("the wheel has the tarball's files, no module and no dependency, and pip removes all of it", function()
  local venv = new_venv()
  local before = listing(venv.prefix)
  install(venv)
  t.assertTrue(files.read(venv.program) == files.read("build/kscript"), "bin/kscript is not the program itself")

  local staged = t.folder()
  output(line("scripts/install.sh", "stage", staged))
  output(line("diff", "-r", "-x", "__pycache__", staged .. "/share", venv.prefix .. "/share"))
  for _, path in ipairs({ "docs/installing.md", "examples/cutlass/cublas.cpp", "licenses/liblua5.4.txt" }) do
    t.assertTrue(files.is_file(venv.prefix .. "/share/kscript/" .. path), path)
  end

  local record = ("%s/kscript-%s.dist-info"):format(venv.site, files.read("VERSION"):match("%S+"))
  t.assertEquals(files.list(venv.site), { record })
  t.assertNotStrContains(files.read(record .. "/METADATA"), "Requires-Dist")
  t.contains(t.shell(line(venv.python, "-I", "-c", "import kscript")).stderr, "No module named 'kscript'")

  output(pip(venv, "uninstall", "--yes", "kscript"))
  t.assertEquals(listing(venv.prefix), before)
end)

t.test_once("the wheel's tag names the newest glibc that the program or its tracer needs", function()
  local newest = 0
  for minor in output("objdump -T build/kscript build/obj/tracer.so"):gmatch("GLIBC_2%.(%d+)") do
    newest = math.max(newest, tonumber(minor))
  end
  t.contains(wheel(), ("-py3-none-manylinux_2_%d_%s.whl"):format(newest, uv.os_uname().machine))

  local folder = t.folder({ ["empty.c"] = "" })
  output(("cd %s && cc -shared empty.c -Wl,--no-as-needed -lz -o needs_zlib.so"):format(t.quote(folder)))
  local code = "import sys, wheel_hook; print(wheel_hook.platform_tag(sys.argv[1:]))"
  local tag = output("PYTHONPATH=scripts " .. line(TOOLS_PYTHON, "-B", "-c", code, "build/kscript",
    folder .. "/needs_zlib.so"))
  t.assertEquals(tag, "linux_" .. uv.os_uname().machine)
end)

t.test_once("the installed program compiles with its environment's Triton and NVIDIA wheels", function()
  local venv = install(new_venv())
  local real = python.with_triton()
  assert(files.write(venv.site .. "/shared.pth", files.parent(real.triton) .. "\n" .. files.parent(real.torch) .. "\n"))
  local nvrtc = add_nvidia_wheels(venv.site)
  add_nvidia_wheels(on_path().site)

  local report = t.folder() .. "/doctor.json"
  run_installed(venv.program, "LD_LIBRARY_PATH=" .. t.quote(t.root .. "/build/standin"), "doctor", "--json", report)
  local details = {}
  for _, row in ipairs(json.decode(files.read(report)).rows) do
    details[row.part] = row.details
  end
  t.assertEquals({ details.Python, details.Triton, details.NVRTC }, { venv.python, real.triton, nvrtc })

  local function compile(module)
    return run_installed(venv.program, "", "sweep_configs", module, "--compile-only", "--arch", "sm_90", "--sample", 2)
  end
  t.contains(compile(venv.prefix .. "/share/kscript/examples/scale"), "(0 failed)")
  t.contains(compile(venv.prefix .. "/share/kscript/examples/softmax"), "(0 failed)")
end)

t.test_once("its environment's Python is chosen once it has Triton, unless KSCRIPT_PYTHON names another", function()
  local venv = install(new_venv())
  t.assertEquals(chosen_python(venv.program), on_path().python)
  add_packages(venv.site, "triton")
  t.assertEquals(chosen_python(venv.program), venv.python)
  local link = t.folder() .. "/kscript"
  assert(uv.fs_symlink(venv.program, link))
  t.assertEquals(chosen_python(link), venv.python)
  t.assertEquals(chosen_python(venv.program, "KSCRIPT_PYTHON=" .. t.quote(on_path().python)), on_path().python)
end)

t.test_once("under pipx, uv tool, --user or make install, the python3 on the PATH comes first", function()
  local venv = install(new_venv())
  add_packages(venv.site, "triton", "torch")
  add_nvidia_wheels(venv.site)
  local function first_folders()
    local code = 'print(table.concat(require("kscript.toolchain.python").folders(), "\\n"):match("[^\\n]*%-packages"))'
    return { chosen_python(venv.program), run_installed(venv.program, "", "-e", code) }
  end
  local from_path = { on_path().python, on_path().site }
  t.assertEquals(first_folders(), { venv.python, venv.site })

  for _, marker in ipairs({ "/pipx_metadata.json", "/uv-receipt.toml" }) do
    assert(files.write(venv.prefix .. marker, ""))
    t.assertEquals(first_folders(), from_path, marker)
    assert(os.remove(venv.prefix .. marker))
  end

  -- make install leaves no record of a wheel, though a Python with PyTorch lies beside the program.
  local record = files.list(venv.site, "dist%-info$")[1]
  assert(os.rename(record, record .. ".away"))
  t.assertEquals(first_folders(), from_path)
  assert(os.rename(record .. ".away", record))

  -- The prefix of --user has the record, and may have a python3, but it is no environment.
  assert(os.remove(venv.prefix .. "/pyvenv.cfg"))
  t.assertEquals(first_folders(), from_path)
end)

t.test_once("a prefix with a whole Python, as conda's is, counts as an environment", function()
  local prefix = uv.fs_realpath(t.folder({ ["lib/python3.12/os.py"] = "" }))
  files.make_folders(prefix .. "/lib/python3.12/site-packages/kscript-1.0.dist-info")
  assert(uv.fs_symlink("python3.12", prefix .. "/lib/python3.1"))
  output(line("install", "-D", "build/kscript", prefix .. "/bin/kscript"))
  local code = 'print(table.unpack(require("kscript.toolchain.python").commands()))'
  t.assertEquals(run_installed(prefix .. "/bin/kscript", "", "-e", code), prefix .. "/bin/python3.12\tpython3")
end)

t.test_once("an editable install is refused, with the reason", function()
  local run = t.shell(line(TOOLS_PYTHON, "-B", "-m", "pip", "install", "--no-index", "--no-build-isolation",
    "--prefix", t.folder(), "--editable", "."))
  t.assertNotEquals(run.code, 0)
  t.contains(run.stderr, "cannot be installed as editable")
end)
