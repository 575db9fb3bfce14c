-- Runs the tests of one file, and prints a line for each.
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

for _, test in ipairs(t.tests) do
  local name = path:match("([^/]*)%.lua$") .. ": " .. test.name
  if is_wanted(name) then
    local ok, failure = xpcall(test.run, function(value)
      return type(value) == "table" and value.skip and value or tostring(value)
        .. (debug.traceback():match("\n%s*tests/[%w_]+_test.lua:%d+") or "")
    end)
    uv.run("nowait")
    uv.walk(function(handle)
      if ok and not handle:is_closing() then
        ok, failure = false, "it leaked " .. tostring(handle)
      end
      if not handle:is_closing() then handle:close() end
    end)
    if ok then
      print("passed  " .. name)
    elseif failure.skip then
      print(("skipped %s (%s)"):format(name, failure.skip))
    else
      print(("failed  %s\n    %s"):format(name, failure:gsub("\n", "\n    ")))
    end
  end
end
t.clean_up()
