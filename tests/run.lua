-- Runs tests/*_test.lua, each file in a process of its own, and ends with the totals.
--   kscript tests/run.lua [TEXT...]   only the files or tests whose names contain a TEXT
-- KSCRIPT_TEST_PROGRAMS lists the builds to test; the default is the plain and the sanitized one.
local lfs = require("lfs")
local uv = require("luv")

-- CUDA maps memory in the shadow gap. GCC 12's runtime now and then misreads where a loaded library's thread-local
-- data lies, and its leak check then crashes.
uv.os_setenv("ASAN_OPTIONS", "protect_shadow_gap=0:intercept_tls_get_addr=0")
uv.os_setenv("LSAN_OPTIONS", ('suppressions="%s/tests/leaks.txt":print_suppressions=0'):format(lfs.currentdir()))

local totals = { passed = 0, failed = 0, skipped = 0 }
local names = {}
for name in lfs.dir("tests") do
  if name:find("_test%.lua$") then table.insert(names, name) end
end
table.sort(names)

local filters = {}
for i, text in ipairs(arg) do
  filters[i] = "'" .. text:gsub("'", "'\\''") .. "'"
end

for program in (os.getenv("KSCRIPT_TEST_PROGRAMS") or "build/kscript build/kscript-sanitized"):gmatch("%S+") do
  print("== " .. program)
  for _, name in ipairs(names) do
    local command = ("%s tests/run_file.lua tests/%s %s 2>&1"):format(program, name, table.concat(filters, " "))
    local pipe = assert(io.popen(command))
    for line in pipe:lines() do
      local outcome = line:match("^(%l+) +%S+_test: ")
      if totals[outcome] then totals[outcome] = totals[outcome] + 1 end
      if outcome ~= "passed" and outcome ~= "skipped" or os.getenv("VERBOSE") then print(line) end
      io.stdout:flush()
    end
    if not pipe:close() then
      print(("failed  %s: the process itself failed"):format(name))
      totals.failed = totals.failed + 1
    end
  end
end
print(("%d passed, %d failed, %d skipped"):format(totals.passed, totals.failed, totals.skipped))
return totals.failed == 0 and totals.passed > 0
