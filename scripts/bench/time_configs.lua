-- Times one given config of each kernel: kscript time_configs.lua --configs FILE MODULE --json FILE
-- The file has a line for each kernel: its name or the first ten characters of its key, then NAME=VALUE pairs.
local ks = require("kscript")

local opts = ks.options({ about = "Time the listed configs.", { "--configs", "the list", value = "FILE" } })
local wanted = {}
for line in io.lines(opts.configs) do
  local config = {}
  for name, value in line:gmatch("([%w_]+)=(%d+)") do
    config[name] = math.tointeger(tonumber(value))
  end
  wanted[line:match("%S+")] = config
end

local runner <close> = ks.runner(opts.runner)
runner:each(ks.open(opts.modules), function(kernel)
  runner:measure(kernel, { wanted[kernel.name] or wanted[ks.short_key(kernel.key)] }, { fresh = true })
end)
ks.save(runner:report(), opts.output)
return runner:exit_code()
