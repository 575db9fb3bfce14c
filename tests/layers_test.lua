local files = require("kscript.base.files")
local t = require("support")
local util = require("kscript.base.util")

local ROOT = "lua/kscript"
-- Each requires only itself and those before it. docs/development.md draws the same.
local LAYERS = { "base", "data", "toolchain", "compilers", "gpu", "metrics", "store", "workers", "runner", "search",
  "report", "formats", "external", "api", "init", "strategies", "repl", "cli" }
local FROM_C = { ["kscript.core"] = true, ["kscript.json"] = true }

local function read_tree(folder, texts)
  for _, path in ipairs(files.list(folder)) do
    if files.is_folder(path) then
      read_tree(path, texts)
    else
      texts[path:sub(#ROOT + 2, -#".lua" - 1)] = files.read(path)
    end
  end
  return texts
end

--- What a file may load: each module that it names anywhere, in a function too, and all the plugins that it can find.
--- A template, which is a long string with a name, is text that the file writes and does not run.
local function needs_of(file, texts)
  local text = file:gsub("= %[%[\n.-%]%]", "")
  local needs = {}
  for module in text:gmatch('"(kscript[%l_.]*)"') do
    local name = module:gsub("^kscript%.?", ""):gsub("%.", "/")
    local folder_init = name == "" and "init" or name .. "/init"
    local is_required = text:find('require("' .. module .. '")', 1, true)
    if texts[name] or texts[folder_init] and (is_required or name ~= "") then
      needs[texts[name] and name or folder_init] = true
    elseif is_required and not FROM_C[module] then
      error("there is no " .. module)
    end
  end
  for folder in text:gmatch('plugins%.load%("(%l+)"') do
    for name in pairs(texts) do
      local is_plugin = name:find("^" .. folder .. "/[%w_]+/init$") or folder == "metrics" and name:find("^metrics/")
      if is_plugin and name ~= folder .. "/init" then needs[name] = true end
    end
  end
  return util.sorted_keys(needs)
end

local function graph_of(texts)
  local graph = {}
  for name, text in pairs(texts) do
    graph[name] = needs_of(text, texts)
  end
  return graph
end

local function against_the_order(graph)
  local function layer(name)
    return util.find(LAYERS, name:match("^[^/]+")) or error(name .. " is in no layer")
  end
  local found = {}
  for _, name in ipairs(util.sorted_keys(graph)) do
    for _, needed in ipairs(graph[name]) do
      if layer(needed) > layer(name) then table.insert(found, name .. " -> " .. needed) end
    end
  end
  return found
end

local function first_cycle(graph)
  local path, is_clear = {}, {}
  local function visit(name)
    local start = util.find(path, name)
    if start then return table.concat(path, " -> ", start) .. " -> " .. name end
    if is_clear[name] then return nil end
    table.insert(path, name)
    for _, needed in ipairs(graph[name]) do
      local cycle = visit(needed)
      if cycle then return cycle end
    end
    is_clear[table.remove(path)] = true
  end
  for _, name in ipairs(util.sorted_keys(graph)) do
    local cycle = visit(name)
    if cycle then return cycle end
  end
end

local texts = read_tree(ROOT, {})

t.test_once("folders depend one way, and no files form a cycle", function()
  t.assertEquals(against_the_order(graph_of(texts)), {})
  t.assertNil(first_cycle(graph_of(texts)))
end)

t.test_once("a require that goes up, or that closes a cycle from inside a function, is found", function()
  local lazy = 'local function later() return require("%s") end\n'
  local upward = util.merge(texts, { ["data/config"] = lazy:format("kscript.runner") })
  t.assertEquals(against_the_order(graph_of(upward)), { "data/config -> runner/init" })
  local circular = util.merge(texts, { ["base/util"] = lazy:format("kscript.base.errors") })
  t.contains(first_cycle(graph_of(circular)), "base/errors", "base/util")
  local through_plugin = util.merge(texts, { ["metrics/time"] = lazy:format("kscript.metrics") })
  t.contains(first_cycle(graph_of(through_plugin)), "metrics/init", "metrics/time")
end)

t.test_once("only the plugins and the command line require a name that they work out", function()
  local computing = util.filter(util.sorted_keys(texts), function(name)
    return texts[name]:gsub('require%("[%w_.]+"%)', ""):find("%f[%w_]require%s*%(")
  end)
  t.assertEquals(computing, { "base/plugins", "cli" })
end)

t.test_once("the docs list the layers in their order", function()
  local listed = {}
  for layer in files.read("docs/development.md"):match("## Layers.-```\n(.-)```"):gmatch("\n[ |v]*(%l+)/ ") do
    table.insert(listed, 1, layer)
  end
  t.assertEquals(listed, util.filter(LAYERS, function(layer)
    return files.is_folder(ROOT .. "/" .. layer)
  end))
end)

--- The project's symbols that an object file defines, and those that it uses.
local function symbols_of(object)
  local defined, used = {}, {}
  for kind, symbol in t.shell("nm -g " .. t.quote(object)).stdout:gmatch(" (%u) (%S+)") do
    table.insert(kind == "U" and used or defined, symbol)
  end
  return defined, used
end

local function graph_of_objects(objects)
  local owners, uses, graph = {}, {}, {}
  for _, object in ipairs(objects) do
    local defined
    defined, uses[object] = symbols_of(object)
    for _, symbol in ipairs(defined) do
      owners[symbol] = object
    end
  end
  for object, used in pairs(uses) do
    graph[object] = {}
    for _, symbol in ipairs(used) do
      graph[object][#graph[object] + 1] = owners[symbol]
    end
  end
  return graph
end

t.test_once("no C files call each other in a circle", function()
  t.need("nm")
  local objects = {}
  for source in t.shell("ls core/*.c core/bind/*.c core/gpu/*.c core/model/*.c").stdout:gmatch("%S+") do
    table.insert(objects, "build/obj/" .. source:gsub("%.c$", ".o"))
  end
  local graph = graph_of_objects(objects)
  t.assertNotNil(util.find(graph["build/obj/core/bind/timer.o"], "build/obj/core/gpu/timer.o"))
  t.assertNil(first_cycle(graph))

  local folder = t.folder()
  local flags = files.read("build/config.mk"):match("CUDA_FLAGS%s*:?=([^\n]*)")
  local command = "cd %s && cc -std=c11 -D_GNU_SOURCE -idirafter %s/core/gpu/for_c %s -c %s/core/trace/*.c"
  local root = t.quote(t.root)
  local run = t.shell(command:format(t.quote(folder), root, flags, root))
  t.assertEquals(run.code, 0, run.stderr)
  t.assertNil(first_cycle(graph_of_objects(files.list(folder))))
end)
