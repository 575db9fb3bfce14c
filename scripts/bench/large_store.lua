-- Fills a store with made-up rows of the usual size, and prints the keys of one; or times finding that one.
--   large_store.lua FILE SUBJECTS CONFIGS
--   large_store.lua FILE find SUBJECT CODE
local database = require("kscript.store.database")
local json = require("kscript.json")
local Stopwatch = require("kscript.base.stopwatch")
local Store = require("kscript.store")

if arg[2] == "find" then
  local start = Stopwatch.now()
  local store = Store.open(arg[1])
  assert(store:checking(arg[3]) and store:get("measurements", arg[3], arg[4]), "it is not there")
  store:close()
  return print(Stopwatch.now() - start)
end

local value = json.encode({ config = { ROWS = 1, THREADS = 256, UNROLL = 2, VEC = 8 }, status = "ok", time_us = 14.336,
  interval_us = { 14.24, 14.432 }, samples = 12, timer = "cupti", flags = {}, regs = 32, spills = 0, shared = 32 })
local COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1) "
local KEY = "lower(hex(randomblob(16)))"

local db <close> = database.open(arg[1], true)
database.transaction(db, function()
  db:run(("%s INSERT INTO subjects SELECT %s, %s, 'none', '', 'cupti', 'cold', '', 'k' || i, '', '{}', '{}', ?2 FROM n")
    :format(COUNTING, KEY, KEY), tonumber(arg[2]), os.time())
  db:run(("%s INSERT INTO measurements SELECT subject, %s, ?2, 0 FROM subjects CROSS JOIN n"):format(COUNTING, KEY),
    tonumber(arg[3]), value)
end)
local row = db:run("SELECT subject, code FROM measurements WHERE subject >= '8' LIMIT 1")[1]
print(row.subject, row.code)
