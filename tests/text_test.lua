-- Names that mean something to a browser, a spreadsheet, Markdown, C or a terminal.
local files = require("kscript.base.files")
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local NAMES = { "<script>", "=1+1", 'a"b,c', "</script><img src=x><b>", "*a* _b_ `c` [d](e) | &lt; \\",
  "/* data */ %1 <!--" }

local function results(time)
  return t.results(table.unpack(util.map(NAMES, function(name)
    local function config(n)
      return { [name] = name .. n, N = n }
    end
    return { { time, config = config(1) }, { 5, config = config(2) }, { false, config = config(3), message = name },
      name = name,
      default = config(1), bytes = 1e6, notes = { name }, shape = { [name] = name } }
  end)))
end

local function csv_cells(path)
  local code = "import csv, json, sys\n"
    .. "print(json.dumps([cell for row in csv.reader(open(sys.argv[1])) for cell in row]))"
  return json.decode(t.shell(("python3 -c %s %s"):format(t.quote(code), t.quote(path))).stdout)
end

local function check_files(run, folder)
  local cells = csv_cells(folder .. "/o.csv")
  for _, name in ipairs(NAMES) do
    t.contains(run.stdout, name)
    t.assertNotNil(util.find(cells, name:find("^=") and "'" .. name or name), name)
    t.contains(json.encode(json.decode(files.read(folder .. "/o.json"))), json.encode(name))
  end
  t.assertEquals(util.filter(cells, function(cell) return cell:find("^[=@]") end), {})
end

local function with_outputs(args, environment)
  local folder = t.folder()
  for _, format in ipairs({ "json", "csv", "html" }) do
    util.extend(args, { "--" .. format, folder .. "/o." .. format })
  end
  check_files(t.run(args, environment), folder)
  return folder .. "/o.html"
end

t.test_once("names stay text in every recipe's table, JSON, CSV and page", function()
  local pages = util.map({ "sweep_configs", "bench_kernels", "bandwidth", "tune", "coordinate_descent",
    "kernel_metadata" }, function(recipe)
    return with_outputs({ recipe, results(10) })
  end)
  table.insert(pages, with_outputs({ "compare_strategies", results(10), "--seeds", 1, "--strategy", "random" }))
  table.insert(pages, with_outputs({ "compare", results(10), results(20) }))
  for _, seen in ipairs({ t.look(table.unpack(pages)) }) do
    t.contains(seen.text, table.unpack(NAMES))
    if seen.visited[1] then t.assertItemsEquals(seen.visited, NAMES) end
  end
end)

t.device_test("and so do those of a module that is run", function(env)
  local module = t.module(util.map(NAMES, function(name)
    return t.twice({ t.RIGHT, t.ALSO_RIGHT }, 'entry = "twice",'):gsub('name = "twice"', function()
      return ("name = %q"):format(name)
    end)
  end))
  t.assertNotStrContains(files.read(with_outputs({ "sweep_configs", module }, env)), "<img")
  t.contains(t.repl("kernels", { module }, env).stdout, table.unpack(NAMES))
  local folder = t.folder({ ["m.c"] = '#include "p.h"\n'
    .. 'int main(void) { return SCRIPT_MODE + K1_1_MODE + A_B_C_MODE > 33; }' })
  t.run({ "export", module, "--out", folder .. "/p.h", "--t4", folder .. "/t4.json" }, env)
  t.assertEquals(t.shell(("cd %s && cc -Wall -Werror m.c && ./a.out"):format(t.quote(folder))).code, 0)
  for i, name in ipairs(NAMES) do
    t.assertEquals(json.decode(files.read(("%s/t4-%d.json"):format(folder, i))).metadata.kernel_name, name)
  end
end)

t.test("names stay text in Markdown, as GitHub's parser reads it", function()
  t.need("cmark-gfm")
  local path = t.folder() .. "/pr.md"
  t.run({ "compare", results(10), results(20), "--markdown", path })
  local html = t.shell("cmark-gfm --unsafe -e table -e strikethrough " .. t.quote(path)).stdout
  for _, name in ipairs(NAMES) do
    t.contains(html, "<td>" .. name:gsub('[&<>"]',
      { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }) .. "</td>")
  end
end)

t.test("a recording cannot steer the terminal", function()
  local escape = "\27[2J\u{9B}2J"
  local path = t.results({ { 1, config = { N = escape } }, { false, config = { N = 2 }, message = escape },
    name = escape, key = escape,
    notes = { escape }, shape = { n = escape }, recorded = { device = { name = escape }, timer = escape },
    meta = { category = escape } })
  local runs = { t.repl("kernel\nsweep()\ntime()\nkernels\nkernel.meta\nkernel.default", { path }),
    t.run({ "compare", path, t.results({ { 1 } }) }),
    t.run({ "export", path, "--out", t.folder() .. "/p.py" }), t.run({ "tune", path, "--kernel", "absent" }) }
  for _, recipe in ipairs({ "sweep_configs", "bench_kernels", "bandwidth", "tune", "coordinate_descent",
    "kernel_metadata" }) do
    table.insert(runs, t.run({ recipe, path }))
  end
  for _, run in ipairs(runs) do
    local printed = run.stdout .. run.stderr
    t.assertTrue(printed:find("[2J", 1, true) and not printed:find("\27") and not printed:find("\u{9B}"), printed)
  end
end)
