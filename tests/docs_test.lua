local files = require("kscript.files")
local ks = require("kscript")
local t = require("support")

local function examples_in(page)
  local blocks = {}
  for block in files.read("docs/" .. page):gmatch("```lua\n(.-)```") do
    table.insert(blocks, block)
  end
  return table.unpack(blocks)
end

t.test("every public name is documented, and every documented name exists", function()
  local text, scalars = files.read("docs/lua.md") .. files.read("docs/modules.md"), require("kscript.dtype").all
  for name in pairs(ks) do
    t.assertTrue(scalars[name] ~= nil or text:find("ks%." .. name .. "%(") ~= nil, name)
  end
  for name in text:gmatch("%f[%w]ks%.([%w_]+)") do
    t.assertNotNil(rawget(ks, name), name)
  end
end)

t.test("every option of the recipes is documented", function()
  local page = files.read("docs/command-line.md")
  for _, recipe in ipairs(files.list("recipes")) do
    local help = t.run({ recipe, "--help" }).stdout
    t.contains(help, "--json")
    for option in help:gmatch("\n +(%-%-[%l-]+)") do
      t.contains(page, "`" .. option)
    end
  end
end)

t.test("the module in the docs compiles", function()
  local module = examples_in("modules.md")
  local folder = t.folder({ ["module.lua"] = module, ["scale.cu"] = module:match("%-%- (__global__[^\n]*)") .. " {}" })
  t.contains(t.compile(folder).stdout, "15 configs (0 failed)")
end)

t.test("the recipe in the docs picks the best config of a recording", function()
  local recipe = t.folder({ ["best.lua"] = examples_in("lua.md") }) .. "/best.lua"
  local run = t.recipe(recipe, { "examples/reduction/recording.json" })
  t.assertEquals(#run.results, 18)
  t.contains(run.stdout, ks.format(run.kernel.best))
end)

t.gpu_test("the direct API's example in the docs runs", function(env)
  t.assertTrue(tonumber(t.lua(select(2, examples_in("lua.md")), env).stdout) > 0)
end)
