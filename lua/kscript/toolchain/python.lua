-- Finds the Python that has Triton. What is learned is cached, so that a warm run starts none.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local Process = require("kscript.base.process")
local python_environment = require("kscript.toolchain.python_environment")
local util = require("kscript.base.util")
local uv = require("luv")

local python = {}

---@class ks.Python
---@field executable string
---@field folders string[] its module search path
---@field triton? string the package's folder
---@field torch? string
---@field versions table<string, string> of `python`, `triton` and `torch`
---@field has_ray boolean
---@field watched string[] files whose change makes this out of date
---@field stamps table<string, string> of the watched files, by path

local PACKAGE = "kscript_bridge" -- a name that no module of a captured program has
-- A compile takes about a tenth less if malloc keeps what is freed, and asks for huge pages.
local MALLOC_TUNABLES = "glibc.malloc.hugetlb=1:glibc.malloc.trim_threshold=536870912"
  .. ":glibc.malloc.mmap_threshold=33554432:glibc.malloc.top_pad=16777216"
local ENVIRONMENT = { "PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE", "VIRTUAL_ENV", "PYENV_VERSION" }

---@return table<string, string> # the bridge's files, by their paths in its package
python.bridge = util.once(function()
  return core.embedded("scripts/bridge/")
end)

---@param found ks.Python
---@return boolean
local function is_current(found)
  for path, stamp in pairs(found.stamps) do
    if files.stamp(path) ~= stamp then return false end
  end
  return true
end

---@param command string
---@return ks.Python?
local function probe(command)
  local script = python.bridge()["releases/probe.py"]
  local is_relative_path = command:find("^[^/].*/")
  local working_folder = is_relative_path and uv.cwd() or ""
  local variables = util.map(ENVIRONMENT, function(name)
    return os.getenv(name) or ""
  end)
  local key = cache.key({ command, script, working_folder, variables })
  local found = cache.get("pythons", key)
  if found and is_current(found) then return found end
  local printed = Process.output(command, { "-c", script }) or ""
  local last_line = printed:match("[^\n]*$")
  local ok, answer = pcall(json.decode, last_line)
  if not ok or type(answer) ~= "table" then return nil end
  answer.stamps = {}
  for _, path in ipairs(answer.watched) do
    answer.stamps[path] = files.stamp(path)
  end
  cache.put("pythons", key, answer)
  return answer
end

---@return ks.PythonEnvironment? # the one that the wheel was installed in, if that is where the user's packages are
function python.home()
  if files.environment("KSCRIPT_PYTHON") then return nil end
  local installed_in = python_environment.find()
  if installed_in and not installed_in.is_private then return installed_in end
end

---`make` installs missing packages in a virtual environment beside the program, and `make install` links to that.
---@return string? # the Python of that environment, or of the wheel's
local function own_command()
  local installed_in = python_environment.find()
  if installed_in then return installed_in.python end
  local beside = files.parent(uv.exepath())
  local built = beside .. "/venv/bin/python"
  local installed = files.parent(beside) .. "/share/kscript/venv/bin/python"
  return util.filter({ built, installed }, files.is_file)[1]
end

---@return string[] # the Pythons to try, in order of preference
function python.commands()
  local home = python.home()
  if home then return { home.python, "python3" } end
  local preferred = files.environment("KSCRIPT_PYTHON") or "python3"
  return { preferred, own_command() }
end

---@param commands? string[] by default, every Python that might hold NVIDIA's wheels
---@return string[] # their module folders
function python.folders(commands)
  local folders = {}
  for _, command in ipairs(commands or python.commands()) do
    local found = probe(command)
    if found and found.folders then util.extend(folders, found.folders) end
  end
  return folders
end

---@param name string as Python imports it
---@param distribution? string as pip installs it, if that differs
---@return string # its folder, in the first Python that has it
function python.package(name, distribution)
  if type(name) ~= "string" then errors.blame("ks.python_package takes a package's name, not %s", type(name)) end
  for _, folder in ipairs(python.folders()) do
    local path = files.join(folder, name)
    if files.is_folder(path) then return path end
  end
  local text = "%s has no package %s; `pip install %s`, or set KSCRIPT_PYTHON"
  return errors.missing(text, python.commands()[1], name, distribution or name)
end

---@return string[] # the user's choice alone, if there is one
local function candidates()
  local chosen = files.environment("KSCRIPT_PYTHON")
  if chosen then return { chosen } end
  return python.commands()
end

---The wheel's environment is chosen whenever it has Triton, even if another Python has PyTorch too.
---@return ks.Python? # the first with Triton and PyTorch, else with Triton, else that runs
---@return string tried what each lacks
function python.best()
  local tried = {}
  local best
  local home = python.home()
  for i, command in ipairs(candidates()) do
    local found = probe(command)
    if found then
      local is_home = home and command == home.python
      if found.triton and (found.torch or is_home) then return found, "" end
      if not best or (found.triton and not best.triton) then best = found end
      tried[i] = command .. " has no triton"
    else
      tried[i] = command .. " does not run"
    end
  end
  return best, table.concat(tried, ", and ")
end

---@return ks.Python
python.with_triton = util.once(function()
  local best, tried = python.best()
  if best and best.triton then return best end
  local text = "Triton kernels need a Python with Triton, but %s; set KSCRIPT_PYTHON to the one that runs your model"
  return errors.missing(text, tried)
end)

---@return table<string, string> # the variables that steer Triton
function python.settings()
  local settings = {}
  for name, value in pairs(uv.os_environ()) do
    local steers = name:find("^TRITON_") or name:find("^DISABLE_") or name:find("^LLVM_") or name == "PTXAS_OPTIONS"
    local is_cache_location = name == "TRITON_CACHE_DIR" or name == "TRITON_HOME"
    if steers and not is_cache_location then settings[name] = value end
  end
  return settings
end

---@return string # changes with Triton, PyTorch, the bridge and those variables
python.identity = util.once(function()
  local found = python.with_triton()
  local packages = {}
  for path, stamp in pairs(found.stamps) do
    if not util.find(found.folders, path) then packages[path] = stamp end
  end
  return cache.key({ packages, python.settings(), python.bridge() })
end)

---@return string # the path of a Python that has Ray
function python.with_ray()
  for _, command in ipairs(candidates()) do
    local found = probe(command)
    if found and found.has_ray then return found.executable end
  end
  local text = "--ray needs a Python with Ray, but %s has none; `pip install ray`, or set KSCRIPT_PYTHON"
  return errors.missing(text, table.concat(candidates(), " or "))
end

---@param folder string a temporary one
---@return string # a folder in it, from which Python can import the bridge
local function unpack_bridge(folder)
  local home = folder .. "/python"
  if files.is_folder(home) then return home end
  for path, text in pairs(python.bridge()) do
    files.write_temporary(("%s/%s/%s"):format(home, PACKAGE, path), text)
  end
  return home
end

---@param folder string a temporary one
---@param module string one of the bridge's programs, such as "worker"
---@return string path of a script that runs it
function python.script(folder, module)
  local path = ("%s/%s.py"):format(unpack_bridge(folder), module)
  if not files.is_file(path) then
    local text = ('import runpy\nrunpy.run_module("%s.%s", run_name="__main__")\n'):format(PACKAGE, module)
    files.write_temporary(path, text)
  end
  return path
end

---@param folder string a temporary one
---@return string # the folder that, on PYTHONPATH, makes Python install the bridge's hooks as it starts
function python.hooks(folder)
  local home = unpack_bridge(folder)
  files.write_temporary(home .. "/sitecustomize.py", python.bridge()["hooks/sitecustomize.py"])
  return home
end

---@param folder string a temporary one, for the bridge and for whatever Triton writes
---@return string executable
---@return string[] args
---@return table<string, string> environment
function python.worker_command(folder)
  local executable = python.with_triton().executable
  local args = { python.script(folder, "worker"), ("%d"):format(uv.os_getpid()) }
  local environment = { TMPDIR = folder, TRITON_CACHE_DIR = folder .. "/triton" }
  -- ptxas inherits this. The user's own settings come last, and so prevail.
  environment.GLIBC_TUNABLES = table.concat({ MALLOC_TUNABLES, files.environment("GLIBC_TUNABLES") }, ":")
  return executable, args, environment
end

---@param folder string
---@return ks.Process
function python.start_worker(folder)
  local executable, args, environment = python.worker_command(folder)
  return Process.start(executable, args, { environment = environment, capture = true })
end

return python
