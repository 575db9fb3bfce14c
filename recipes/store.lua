local ks = require("kscript")

local opts = ks.options({
  about = "List, export, merge, add to or prune the store of times and picks.",
  arguments = { "[list | export FILE | merge OTHER.sqlite... | import RECORDING... | prune]",
    "what to do (default: list)" },
  only = { "--store", "--kernel", "--json", "--csv", "--html", "--t4" },
  { "--gpu", "only GPUs whose name contains this", value = "TEXT" },
  { "--older-than", "only what no run has used for this many days", type = "number", min = 0, value = "DAYS" },
  { "--all", "let prune remove everything", type = "flag" },
})
local store = ks.store(opts.store)
local filter = { kernel = opts.kernel, gpu = opts.gpu, older_than = opts.older_than }
local action = opts.modules[1] or "list"
local paths = { table.unpack(opts.modules, 2) }

local RESULTS = { json = true, csv = true, html = true }

---@param path string
---@return string
local function extension(path)
  return path:lower():match("%.(%a+)$") or ""
end

local actions = {}

function actions.list()
  local rows = {}
  local configs = 0
  for i, row in ipairs(store:list(filter)) do
    rows[i] = { key = ks.short_key(row.key), used = os.date("!%Y-%m-%d", row.used), shape = ks.format(row.shape),
      pick = row.pick and ks.format(row.pick) }
    for name, value in pairs(row) do
      rows[i][name] = rows[i][name] or value
    end
    configs = configs + row.configs
  end
  local columns = { "key", "configs", "pick", "pick_us", "gpu", "timer", "cache", "settings", "used", "shape", "name",
    "compiler" }
  if rows[1] then print(ks.table(rows, columns)) end
  local total = ("%d kernels and shapes, with %d measurements, in %s"):format(#rows, configs, store.path)
  print(ks.wrap(ks.printable(total)))
  ks.save({ format = "kscript-store", version = 1, columns = columns, rows = rows }, opts.output)
end

function actions.export()
  if not (paths[1] or next(opts.output)) then ks.fail("name a file: results as .json, .csv or .html, or a store") end
  if not store:list(filter)[1] then ks.fail("there is nothing to export in %s", store.path) end
  local others = {}
  for _, path in ipairs(paths) do
    local format = extension(path)
    if not RESULTS[format] then
      table.insert(others, ks.store(path))
    elseif opts.output[format] then
      ks.fail("name only one %s file, not both %s and %s", format:upper(), opts.output[format], path)
    else
      opts.output[format] = path
    end
  end
  for _, other in ipairs(others) do
    local count = other:merge(store.path, filter)
    print(ks.wrap(("wrote %d measurements to %s"):format(count, other.path)))
  end
  if not next(opts.output) then return end
  local report = store:report(filter)
  print(ks.wrap(ks.summary(report)))
  ks.save(report, opts.output)
end

function actions.merge()
  if not paths[1] then ks.fail("name the stores to take in: kscript store merge OTHER.sqlite") end
  for _, path in ipairs(paths) do
    if RESULTS[extension(path)] or extension(path) == "gz" then
      ks.fail("results lack the store's keys; export a store, such as OUT.sqlite, or use import to get hints from them")
    end
    local count = store:merge(path, filter)
    print(ks.wrap(("took %d measurements from %s"):format(count, path)))
  end
end

function actions.import()
  if not paths[1] then ks.fail("name the recordings to take in: kscript store import RECORDING.json") end
  if opts.gpu or opts.older_than then ks.fail("of the filters, import takes only --kernel") end
  local count = store:import(ks.open(paths, { match = opts.kernel }))
  print(ks.wrap(("took %d measurements; they give hints to searches, and are never hits"):format(count)))
end

function actions.prune()
  if not (opts.all or next(filter)) then ks.fail("say what to prune: --older-than, --kernel, --gpu or --all") end
  local count = store:prune(filter)
  print(ks.wrap(("removed %d measurements from %s"):format(count, store.path)))
end

if not actions[action] then
  ks.fail("there is no action '%s'; choose from list, export, merge, import, prune", action)
end
if paths[1] and (action == "list" or action == "prune") then
  ks.fail("%s takes no file; to work on another store, use --store %s", action, paths[1])
end
actions[action]()
