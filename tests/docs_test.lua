local files = require("kscript.base.files")
local ks = require("kscript")
local lfs = require("lfs")
local t = require("support")
local util = require("kscript.base.util")

local function examples_in(page)
  local blocks = {}
  for block in files.read("docs/" .. page):gmatch("```lua\n(.-)```") do
    table.insert(blocks, block)
  end
  return table.unpack(blocks)
end

t.test("every public name is documented, and every documented name exists", function()
  local text = files.read("docs/lua.md") .. files.read("docs/modules.md") .. files.read("docs/strategies.md")
  local scalars = require("kscript.data.dtype").all
  for name in pairs(ks) do
    t.assertTrue(scalars[name] ~= nil or text:find("ks%." .. name .. "%(") ~= nil, name)
  end
  for name in text:gmatch("%f[%w]ks%.([%w_]+)") do
    t.assertNotNil(rawget(ks, name), name)
  end
end)

t.test("the stubs have every public name, field and method, and nothing that is not there", function()
  local help = require("kscript.repl.help")
  local function documented(class)
    local names = util.map(help.pages()[class].members, function(topic)
      t.assertNotEquals(topic.lines[1] or "", "", topic.name)
      return topic.name
    end)
    table.sort(names)
    return names
  end
  t.assertEquals(documented("ks"), util.sorted_keys(ks))
  local kernel = ks.open("examples/scale")[1]
  local runner <close> = ks.runner()
  local objects = { Space = kernel.space, Runner = runner, Model = ks.model({ 1 }), Kernel = kernel,
    Store = ks.store(),
    Program = ks.compile("", { arch = "sm_90" }), Buffer = ks.array("f32", { 1 }), Argument = ks.input("f32", { 1 }) }
  for class, object in pairs(objects) do
    t.assertEquals(help.class_of(object), class)
    for _, topic in ipairs(help.pages()[class].members) do
      if topic.usage:find(":") then t.assertEquals(type(object[topic.name]), "function", topic.usage) end
    end
  end
  for name in pairs(kernel) do
    t.assertNotNil(util.find(documented("Kernel"), name), name)
  end
  for owner, name in files.read("docs/lua.md"):gmatch("`(%l+):([%l_]+)%(") do
    t.assertStrContains(help.of(name), ":" .. name .. "(", false, owner)
  end
end)

t.test("every option of the recipes is documented", function()
  local page = files.read("docs/command-line.md")
  for _, recipe in ipairs(files.list("recipes")) do
    local help = t.run({ recipe, "--help" }).stdout
    t.contains(help, "Usage: kscript " .. recipe)
    for option in help:gmatch("\n +(%-%-[%l%d-]+)") do
      t.contains(page, "`" .. option)
    end
  end
end)

t.test("the module in the docs compiles", function()
  local module = examples_in("modules.md")
  local folder = t.folder({ ["module.lua"] = module, ["scale.cu"] = module:match("%-%- (__global__[^\n]*)") .. " {}" })
  t.contains(t.compile(folder).stdout, "15 configs (0 failed)")
end)

t.test_once("the host function in the docs builds", function()
  t.need_nvcc()
  local source = "#include <cublas_v2.h>\n" .. files.read("docs/cuda.md"):match("```cpp\n(.-)```")
  local module = 'local ks = require("kscript") return ' .. examples_in("cuda.md")
  t.expect(t.compile(t.folder({ ["module.lua"] = module, ["scale.cpp"] = source })), { "compiled" })
end)

t.test("the recipe in the docs picks the best config of a recording", function()
  local recipe = t.folder({ ["best.lua"] = examples_in("lua.md") }) .. "/best.lua"
  local run = t.recipe(recipe, { "examples/reduction/recording.json" })
  t.assertEquals(#run.results, 18)
  t.contains(run.stdout, ks.format(run.kernel.best))
end)

t.test("the strategy in the docs works, with the commands beside it that need no GPU", function()
  local strategy, runs = t.folder({ ["climb.lua"] = examples_in("strategies.md") }) .. "/climb.lua", {}
  local page = files.read("docs/strategies.md"):gsub("\nbuild/kscript ", "\nkscript ")
  for line in page:gmatch("\nkscript ([^\n]*recording[^\n]*)") do
    table.insert(runs, t.shell(t.command({}) .. " " .. line:gsub("climb%.lua", t.quote(strategy))))
    t.assertEquals({ runs[#runs].code, runs[#runs].stderr }, { 0, "" })
  end
  t.contains(runs[1].stdout, "better")
  t.assertStrContains(runs[2].stdout, "climb%.lua +20 ", true)
end)

t.test("the docs' recipe without spills passes over a faster config that spills", function()
  local recipe = t.folder({ ["r.lua"] = examples_in("tuning.md") }) .. "/r.lua"
  local run = t.recipe(recipe, { t.results({ { 9, spills = 0 }, { 2, spills = 8 }, { 5, spills = 0, regs = 77 } }) })
  t.assertEquals(run.kernel.best, { N = 3 })
  t.assertStrContains(run.stdout, "N=3 +5.00 +1.800x +77", true)
end)

t.device_test("the docs' recipe for three shapes picks the config that is best over all of them", function(env)
  local recipe = t.folder({ ["r.lua"] = select(2, examples_in("tuning.md")) }) .. "/r.lua"
  local module = t.pauses("{ 1, 2, 3, 4 }", "({ 400, s.rows / 2, 150, 32768 / s.rows * 4 })[c.N]", "{ rows = 1 }")
  local run = t.recipe(recipe, { module }, env)
  for i, rows in ipairs({ 64, 512, 4096 }) do
    t.assertEquals({ run.report.kernels[i].shape.rows, run.report.kernels[i].best }, { rows, { N = 3 } })
  end
end)

t.device_test("the metric in the docs gives its field", function(env)
  local metric = t.folder({ ["sustained.lua"] = examples_in("metrics.md") }) .. "/sustained.lua"
  t.assertTrue(t.sweep(t.pauses("{ 300 }", "c.N"), env, "--measure", metric).results[1].sustained_us >= 300)
end)

t.gpu_test("the direct API's example in the docs runs", function(env)
  t.assertTrue(tonumber(t.lua(select(2, examples_in("lua.md")), env).stdout) > 0)
end)

t.device_test("the docs' loop over a module's kernels calls each one", function(env)
  local recipe = t.folder({ ["r.lua"] = select(3, examples_in("lua.md")) }) .. "/r.lua"
  t.assertEquals(t.run({ recipe, t.module(t.twice({ t.RIGHT })) }, env).stdout, "twice\targument 1\t4096\n")
end)

--- A page without its fenced code, in which nothing is a heading or a link.
local function prose_of(path)
  return (("\n" .. files.read(path)):gsub("\n *```.-\n *```", "\n"))
end

--- As on GitHub, a heading's anchor is its text in lower case, without punctuation and with hyphens for spaces.
--- A repeated one gets -1, -2 and so on.
local function anchors_of(path)
  local anchors, uses = {}, {}
  for heading in prose_of(path):gmatch("\n#+ +([^\n]*)") do
    local text = heading:gsub("%[(.-)%]%b()", "%1"):gsub(" +$", "")
    local anchor = text:lower():gsub("[^%w_ -]", ""):gsub(" ", "-")
    anchors[uses[anchor] and anchor .. "-" .. uses[anchor] or anchor] = true
    uses[anchor] = (uses[anchor] or 0) + 1
  end
  return anchors
end

--- The targets of a page's links and pictures, in Markdown or in HTML, except those on the web.
local function links_of(path)
  local prose, targets = prose_of(path):gsub("`[^`]*`", "code"), {}
  local patterns = { "%]%(([^%s)]*)", "\n%[[^%]\n]+%]: +(%S+)", 'src="(.-)"', 'srcset="(.-)"', 'href="(.-)"' }
  for _, pattern in ipairs(patterns) do
    for target in prose:gmatch(pattern) do
      if not target:find("^%a+:") then table.insert(targets, target) end
    end
  end
  return targets
end

local function why_broken(path, anchor)
  if not lfs.attributes(path) then return "no such file" end
  if anchor ~= "" and not (path:find("%.md$") and anchors_of(path)[anchor]) then return "no such heading" end
end

local function broken_links(page)
  local broken = {}
  for _, target in ipairs(links_of(page)) do
    local file, anchor = target:match("^([^#]*)#?(.*)$")
    local reason = why_broken(file == "" and page or files.join(files.parent(page), file), anchor)
    if reason then table.insert(broken, ("%s: %s: %s"):format(page, target, reason)) end
  end
  return broken
end

local function assert_none(problems)
  t.assertTrue(#problems == 0, #problems .. " to put right:\n" .. table.concat(problems, "\n") .. "\n")
end

t.test_once("the check of links finds the broken ones, and only those", function()
  local folder = t.folder({
    ["sub/b.md"] = "# One config's `path`\n## 2. Again\n## 2. Again\n```sh\n# comment\n```\n",
    ["a.md"] = table.concat({ "# Top", "[x](#top) [x](sub/) [`x`](sub/b.md#one-configs-path) [x](sub/b.md#2-again-1)",
      "[x](https://example.com/c.md) `[x](code.md)`", "```", "[x](fenced.md)", "```", "[over two", "lines](c.md)",
      "[x](#Top) [x](sub/b.md#comment) [x](sub/b.md#2-again-2) ![x](d.png)", "[x]: e.md", '<img src="f.png">' }, "\n"),
  })
  t.assertEquals(util.map(broken_links(folder .. "/a.md"), function(line)
    return line:match("a%.md: (.*)")
  end), { "c.md: no such file", "#Top: no such heading", "sub/b.md#comment: no such heading",
    "sub/b.md#2-again-2: no such heading", "d.png: no such file", "e.md: no such file", "f.png: no such file" })
end)

t.test_once("every relative link in the README, the docs and the examples leads to a file and a heading", function()
  local pages = util.extend({ "./README.md" }, files.list("docs", "%.md$"))
  for _, example in ipairs(files.list("examples")) do
    util.extend(pages, files.list(example, "^README%.md$"))
  end
  local broken = {}
  for _, page in ipairs(pages) do
    util.extend(broken, broken_links(page))
  end
  assert_none(broken)
end)

t.test_once("every page that the source or a recipe names exists", function()
  local places = "Makefile pyproject.toml core editor examples lua page recipes scripts"
  local found = t.shell("grep -rnIoE 'docs/[A-Za-z0-9_-]+\\.md(#[a-z0-9_-]+)?' " .. places)
  t.assertEquals(found.code, 0, found.stderr)
  local broken = {}
  for line, path, anchor in found.stdout:gmatch("([^\n]*:(docs/[^#\n]*)#?([^\n]*))") do
    local reason = why_broken(path, anchor)
    if reason then table.insert(broken, line .. ": " .. reason) end
  end
  assert_none(broken)
end)

t.test_once("the README lists every page of the docs", function()
  local linked = util.map(links_of("README.md"), function(target)
    return target:match("^[^#]*")
  end)
  assert_none(util.filter(files.list("docs", "%.md$"), function(page)
    return not util.find(linked, page)
  end))
end)
