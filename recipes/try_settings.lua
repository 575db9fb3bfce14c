local ks = require("kscript")

local opts = ks.options({
  about = "Run a PyTorch program under some of Inductor's settings, and keep each one that saves GPU time.",
  arguments = {},
  command = "--try layout_optimization=False -- python script.py",
  only = {},
  { "--try", "a setting, or several with commas between them to try together", value = "NAME=VALUE", many = true },
  { "--rounds", "the most runs to time each way", type = "integer", min = 2, default = 5 },
  { "--min-gain", "keep none that saves a smaller share of the GPU time", type = "number", min = 0, default = 0.005 },
})
if not opts.try[1] then ks.fail("name a setting, as in: --try layout_optimization=False") end
ks.settings(opts.try) -- so that a mistake is found before anything runs

---@param so_far ks.Turns
---@return boolean # whether more rounds would be wasted on it
local function is_hopeless(so_far)
  return so_far.gain < opts.min_gain / 2
end

---Tries a setting on top of those that are kept.
---@param kept string[]
---@param setting string
---@return boolean is_kept
---@return string words what came of it
local function try(kept, setting)
  local before = { picks = false, settings = kept }
  local after = { picks = false, settings = { table.unpack(kept) } }
  table.insert(after.settings, setting)

  -- This run compiles, so it is not timed.
  local first = ks.execute(opts.command, { picks = false, settings = after.settings, quiet = true })
  if first.code ~= 0 then return false, "the command failed under it: " .. first.failure end
  local changed = assert(first.changed)
  if changed.refused[1] then return false, ("%s: %s"):format(changed.refused[1].name, changed.refused[1].reason) end
  if not next(changed.settings) then ks.fail("the command does not import torch, in a Python that heeds PYTHONPATH") end

  local turns, failure = ks.time_in_turns(opts.command, {
    before = before, after = after, rounds = opts.rounds, min_gain = opts.min_gain, give_up = is_hopeless,
  })
  if not turns then return false, "a run failed: " .. assert(failure).message end
  local words = ("it saves %.2f%% of the GPU time"):format(100 * turns.gain)
  if turns.outcome == "unequal" then return false, words .. ", but the runs made different numbers of launches" end
  if turns.rounds == 1 then return false, words .. " in one run each way" end
  local interval = assert(turns.gain_interval)
  words = ("%s (99%% interval: %.2f%% to %.2f%%)"):format(words, 100 * interval[1], 100 * interval[2])
  return turns.outcome == "faster", words
end

local first = ks.execute(opts.command, { picks = false, quiet = true })
if first.code ~= 0 then
  ks.log("the command failed before any setting was tried: %s", first.failure)
  return first.code
end

local kept = {}
for _, setting in ipairs(opts.try) do
  local is_kept, words = try(kept, setting)
  if is_kept then table.insert(kept, setting) end
  local line = ("%s %s: %s"):format(is_kept and "kept" or "dropped", setting, words)
  print(ks.wrap((line:gsub("[^\n]+", ks.printable))))
end
return 0, kept
