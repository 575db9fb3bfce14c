-- Runs the tests of one file, and prints a line for each.
-- It exits with 0 even if some fail: run.lua counts those lines, and counts any other exit status as one more failure.
package.path = "tests/?.lua;" .. package.path
for _, version in ipairs({ "5.4", "5.3", "5.2", "5.1" }) do
  package.path = package.path .. ";/usr/share/lua/" .. version .. "/?.lua"
end
local t = require("support")
local uv = require("luv")

local path = table.remove(arg, 1)
dofile(path)

local function is_wanted(name)
  for _, text in ipairs(arg) do
    if name:find(text, 1, true) then return true end
  end
  return #arg == 0
end

---@param value any what a test raised
---@return table|string # a skip as it is; otherwise the message, with the line of the test
local function describe_failure(value)
  if type(value) == "table" and value.skip then return value end
  local place = debug.traceback():match("\n%s*tests/[%w_]+_test.lua:%d+")
  return tostring(value) .. (place or "")
end

---Closes the libuv handles that a test left open.
---@return string? # the first of them
local function close_leaked_handles()
  local first
  uv.run("nowait")
  uv.walk(function(handle)
    if handle:is_closing() then return end
    first = first or tostring(handle)
    handle:close()
  end)
  return first
end

---@param name string
---@param run function
local function run_test(name, run)
  local ok, failure = xpcall(run, describe_failure)
  local leaked = close_leaked_handles()
  if ok and leaked then
    ok, failure = false, "it leaked " .. leaked
  end
  if ok then
    print("passed  " .. name)
  elseif failure.skip then
    print(("skipped %s (%s)"):format(name, failure.skip))
  else
    local indented = failure:gsub("\n", "\n    ")
    print(("failed  %s\n    %s"):format(name, indented))
  end
end

for _, test in ipairs(t.tests) do
  local name = path:match("([^/]*)%.lua$") .. ": " .. test.name
  if is_wanted(name) then run_test(name, test.run) end
end
t.clean_up()
