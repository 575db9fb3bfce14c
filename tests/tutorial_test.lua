-- Follows docs/tutorial.md in an empty folder, with an installed kscript on the path. A block's language says what to
-- do with it: `sh` is run, `text` must be in the output of the commands before it, `diff` edits a file, and any other
-- is saved. The file's name ends the sentence before the block.
local files = require("kscript.base.files")
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local function steps_of(page)
  local steps = {}
  for section in page:gsub("\n## ", "\0"):gmatch("\0([^\0]*)") do
    local title, needs_gpu = section:match("^[^\n]*"):gsub("^%d+%. ", ""):gsub(" %(needs a GPU%)$", "")
    local step = { title = title, needs_gpu = needs_gpu == 1, blocks = {} }
    for prose, language, text in section:gmatch("(.-)\n```(%l*)\n(.-\n)```") do
      table.insert(step.blocks, { language = language, text = text, file = prose:match("`([%w_.]+)`:%s*$") })
    end
    if step.blocks[1] then table.insert(steps, step) end
  end
  return steps
end

local function apply_diff(path, diff)
  local old, new = "\n", "\n"
  for sign, line in diff:gmatch("(.)([^\n]*\n)") do
    if sign ~= "+" then old = old .. line end
    if sign ~= "-" then new = new .. line end
  end
  local text = files.read(path)
  local first, last = text:find(old, 1, true)
  t.assertNotNil(first, path .. " lacks the lines:" .. old)
  t.assertNil(text:find(old, last, true), path .. " has these lines twice:" .. old)
  assert(files.write(path, text:sub(1, first - 1) .. new .. text:sub(last + 1)))
end

--- Each line must be a whole line of the output, in the same order. The widths of columns may differ.
local function check_output(output, shown)
  local squeezed = "\n" .. output:gsub(" +", " ")
  local place = 1
  for line in shown:gsub(" +", " "):gmatch("[^\n]+") do
    if line ~= "..." then
      place = select(2, squeezed:find("\n" .. line .. "\n", place, true))
      t.assertNotNil(place, ("the tutorial shows\n%s\nbut the output is\n%s"):format(line, output))
    end
  end
end

local function rows_of(sweep)
  local rows = {}
  for items, threads, rest in sweep:gmatch("\nITEMS=(%d+) +THREADS=(%d+)([^\n]*)") do
    table.insert(rows, { items = tonumber(items), threads = tonumber(threads), rest = rest })
  end
  t.assertEquals(#rows, 15, sweep)
  return rows
end

local function tuned_kernel(folder)
  return json.decode(files.read(folder .. "/tuned.json")).kernels[1]
end

-- What the page says in words, by the title of the step. Each gets the output of the step's last commands.
local CLAIMS = {}

CLAIMS["Describe it in a module"] = function(_, _, replaced)
  t.contains(replaced["module.lua"], 'ks.output("f32"', 'ks.input("f32"', "ks.f32(", "ks.i32(", "ITEMS = ",
    "THREADS = ", "ks.cdiv(s.n, c.THREADS)")
end

CLAIMS["Check that it compiles"] = function(output)
  t.contains(output, "regs", "spills", "shared")
  for _, row in ipairs(rows_of(output)) do
    t.contains(row.rest, "compiled")
  end
end

CLAIMS["Time every config"] = function(output)
  t.contains(output, "time us", "interval", "GB/s", "best", "default", "15 configs (0 failed)",
    "checked against the reference")
  local time_before = 0
  for _, row in ipairs(rows_of(output)) do
    t.contains(row.rest, " ok")
    local time = tonumber(row.rest:match("%d+%.%d+"))
    t.assertTrue(time >= time_before, output)
    time_before = time
  end
end

CLAIMS["See a wrong config caught"] = function(output)
  t.contains(output, "15 configs (8 failed)")
  for _, row in ipairs(rows_of(output)) do
    if row.threads == 256 or row.items == 1 then
      t.contains(row.rest, " ok")
    else
      t.contains(row.rest, "wrong_result", "argument 1", "never written")
    end
  end
end

CLAIMS["Tune it"] = function(output, folder)
  local kernel = tuned_kernel(folder)
  local outcome = kernel.finish.outcome
  t.assertNotNil(util.find({ "better", "tie", "default" }, outcome), outcome)
  t.contains(output, outcome, "speed-up")
  t.assertEquals(kernel.best.THREADS == 256 and kernel.best.ITEMS == 1, outcome ~= "better")
  t.assertNotNil(util.find(t.each(kernel.results, "origin"), "store"))
end

CLAIMS["Export the pick"] = function(_, folder)
  local header, pick = files.read(folder .. "/kscript_picks.h"), tuned_kernel(folder).best
  t.assertEquals(t.printed_by(header, "#define KSCRIPT_USE_SCALE", '"%d %d %d %d", SCALE_THREADS, SCALE_ITEMS, '
    .. "THREADS, ITEMS"), ("%d %d"):format(pick.THREADS, pick.ITEMS):rep(2, " "))
  local nvcc = require("kscript.toolchain.toolkit").program("nvcc")
  if nvcc then
    local built = t.shell(("cd %s && %s -c app.cu"):format(t.quote(folder), t.quote(nvcc)))
    t.assertEquals(built.code, 0, built.stderr)
  end
end

CLAIMS["Write a strategy"] = function(output)
  local function percent_off(strategy)
    return tonumber(output:match(" " .. strategy .. " +20 +[%d.]+ +([%d.]+)"))
  end
  t.assertStrContains(output, "after_6 +percent_off", true)
  t.assertTrue(percent_off("one_pass%.lua") < percent_off("random"), output)
  t.assertTrue(percent_off("random") < 1, output)
end

local function install()
  local prefix = t.folder(nil, "a prefix")
  local ran = t.shell(("scripts/install.sh install %s && scripts/install.sh link %s")
    :format(t.quote(prefix), t.quote(prefix)))
  t.assertEquals(ran.code, 0, ran.stderr)
  return prefix
end

--- Follows the steps that `is_wanted` accepts, and returns their numbers.
local function follow(page, environment, is_wanted)
  local folder = t.folder()
  local start = ("set -e; cd %s; PATH=%s/bin:$PATH\n"):format(t.quote(folder), t.quote(install()))
  for name, value in pairs(util.merge(environment, { KSCRIPT_CACHE_DIR = t.folder() })) do
    start = start .. ("export %s=%s\n"):format(name, t.quote(value))
  end
  local followed, titles = {}, {}
  for number, step in ipairs(steps_of(page)) do
    titles[step.title] = true
    if is_wanted(step) then
      local output
      local replaced = {}
      for _, block in ipairs(step.blocks) do
        if block.language == "sh" then
          local run = t.shell(start .. block.text)
          t.assertEquals(run.code, 0, block.text .. run.stdout .. run.stderr)
          output = run.stdout
        elseif block.language == "text" then
          check_output(output, block.text)
        else
          local path = folder .. "/" .. assert(block.file, "no file is named before:\n" .. block.text)
          replaced[block.file] = files.read(path)
          if block.language == "diff" then apply_diff(path, block.text) else assert(files.write(path, block.text)) end
        end
      end
      if CLAIMS[step.title] then CLAIMS[step.title](output, folder, replaced) end
      table.insert(followed, number)
    end
  end
  for title in pairs(CLAIMS) do
    t.assertTrue(titles[title], "the tutorial has no step called: " .. title)
  end
  return followed
end

local PAGE = files.read("docs/tutorial.md")

t.test_once("the tutorial's steps that need no GPU do what it says", function()
  local followed = follow(PAGE, { CUDA_VISIBLE_DEVICES = "" }, function(step)
    return not step.needs_gpu
  end)
  t.assertEquals(followed, { 1, 2, 3, 8, 9, 10 })
end)

-- The stand-in finds a kernel by its plain name, and runs its own `scale` on the CPU. So it cannot show the bug.
t.test_once("the tutorial's sweep, search and export do what it says [stand-in]", function()
  local page = PAGE:gsub("__global__", 'extern "C" %0'):gsub("1 << 22", "1 << 12")
  local followed = follow(page, t.standin(), function(step)
    return step.title ~= "See a wrong config caught"
  end)
  t.assertEquals(followed, { 1, 2, 3, 4, 6, 7, 8, 9, 10 })
end)

t.gpu_test("all the tutorial's steps do what it says", function(env)
  local followed = follow(PAGE, env, function()
    return true
  end)
  t.assertEquals(followed, { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 })
end)
