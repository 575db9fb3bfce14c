-- Finds the Python that has Triton. What is learned is cached, so that a warm run starts none.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local Process = require("kscript.base.process")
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
---@field stamps table<string, string> of those

local PACKAGE = "kscript_bridge" -- a name that no module of a captured program has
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
  local key = cache.key({
    command,
    script,
    command:find("^[^/].*/") and uv.cwd() or "",
    util.map(ENVIRONMENT, function(name)
      return os.getenv(name) or ""
    end),
  })
  local found = cache.get("pythons", key)
  if found and is_current(found) then return found end
  local ok, answer = pcall(json.decode, (Process.output(command, { "-c", script }) or ""):match("[^\n]*$"))
  if not ok or type(answer) ~= "table" then return nil end
  answer.stamps = {}
  for _, path in ipairs(answer.watched) do
    answer.stamps[path] = files.stamp(path)
  end
  cache.put("pythons", key, answer)
  return answer
end

---@return string[] # best first; the last is where `make` installs what is missing, which `make install` links to
function python.commands()
  local beside = files.parent(uv.exepath())
  local own = util.filter({ beside .. "/venv/bin/python", files.parent(beside) .. "/share/kscript/venv/bin/python" },
    files.is_file)
  return { files.environment("KSCRIPT_PYTHON") or "python3", own[1] }
end

---@return string[] # the module folders of every Python that might hold NVIDIA's wheels
function python.folders()
  local folders = {}
  for _, command in ipairs(python.commands()) do
    util.extend(folders, (probe(command) or {}).folders or {})
  end
  return folders
end

---@return string[] # the user's choice alone, if there is one
local function candidates()
  return files.environment("KSCRIPT_PYTHON") and { files.environment("KSCRIPT_PYTHON") } or python.commands()
end

---@return ks.Python? # the first with Triton and PyTorch, else with Triton, else that runs
---@return string tried what each lacks
function python.best()
  local tried, best = {}, nil
  for i, command in ipairs(candidates()) do
    local found = probe(command)
    if found and found.triton and found.torch then return found, "" end
    if found and not (best and (best.triton or not found.triton)) then best = found end
    tried[i] = command .. (found and " has no triton" or " does not run")
  end
  return best, table.concat(tried, ", and ")
end

---@return ks.Python
python.with_triton = util.once(function()
  local best, tried = python.best()
  return best and best.triton and best or errors.missing(
    "Triton kernels need a Python with Triton, but %s; set KSCRIPT_PYTHON to the one that runs your model", tried
  )
end)

---@return table<string, string> # the variables that steer Triton
function python.settings()
  local settings = {}
  for name, value in pairs(uv.os_environ()) do
    local steers = name:find("^TRITON_") or name:find("^DISABLE_") or name:find("^LLVM_") or name == "PTXAS_OPTIONS"
    if steers and name ~= "TRITON_CACHE_DIR" and name ~= "TRITON_HOME" then settings[name] = value end
  end
  return settings
end

---@return string # changes with Triton, PyTorch, the bridge and those variables
python.identity = util.once(function()
  local found, packages = python.with_triton(), {}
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
  return errors.missing("--ray needs a Python with Ray, but %s has none; `pip install ray`, or set KSCRIPT_PYTHON",
    table.concat(candidates(), " or "))
end

---@param path string
---@param text string
local function write(path, text)
  files.make_folders(files.parent(path))
  local written, reason = files.write(path, text)
  if not written then errors.missing("cannot write %s; set TMPDIR", reason) end
end

---@param folder string a temporary one
---@return string # a folder in it, from which Python can import the bridge
local function unpack_bridge(folder)
  local home = folder .. "/python"
  if files.is_folder(home) then return home end
  for path, text in pairs(python.bridge()) do
    write(("%s/%s/%s"):format(home, PACKAGE, path), text)
  end
  return home
end

---@param folder string a temporary one
---@param module string one of the bridge's programs, such as "worker"
---@return string path of a script that runs it
function python.script(folder, module)
  local path = ("%s/%s.py"):format(unpack_bridge(folder), module)
  if not files.is_file(path) then
    write(path, ('import runpy\nrunpy.run_module("%s.%s", run_name="__main__")\n'):format(PACKAGE, module))
  end
  return path
end

---@param folder string a temporary one
---@return string # the folder that, on PYTHONPATH, makes Python install the bridge's hooks as it starts
function python.hooks(folder)
  local home = unpack_bridge(folder)
  write(home .. "/sitecustomize.py", python.bridge()["hooks/sitecustomize.py"])
  return home
end

---@param folder string a temporary one, for the bridge and for whatever Triton writes
---@return string executable
---@return string[] args
---@return table<string, string> environment
function python.worker_command(folder)
  return python.with_triton().executable, { python.script(folder, "worker"), ("%d"):format(uv.os_getpid()) },
    { TMPDIR = folder, TRITON_CACHE_DIR = folder .. "/triton" }
end

---@param folder string
---@return ks.Process
function python.start_worker(folder)
  local executable, args, environment = python.worker_command(folder)
  return Process.start(executable, args, { environment = environment, capture = true })
end

return python
