-- ks.conclude: the last step of a recipe that has a runner.
local check = require("kscript.api.helpers.check")
local save = require("kscript.report.save")
local summary = require("kscript.report.summary")
local terminal = require("kscript.base.terminal")

---Prints the summary line and saves the report.
---@param runner ks.PublicRunner
---@param output ks.Output
---@param fields? table added to the report
---@return integer exit_code
---@return table report
return function(runner, output, fields)
  check.runner(runner, "ks.conclude")
  check.type(output, "table", "ks.conclude's output")
  fields = fields or {}
  check.type(fields, "table", "ks.conclude's fields")

  local report = runner:report()
  local line = summary(report):gsub("%([1-9]%d* failed%)", function(failed)
    return terminal.paint(failed, "red")
  end, 1)
  print(terminal.wrap(line))
  for name, value in pairs(fields) do
    report[name] = value
  end
  save.write(report, output)
  return runner:exit_code(), report
end
