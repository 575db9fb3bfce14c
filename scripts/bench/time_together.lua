-- Times the listed configs of each kernel in turns: kscript time_together.lua --configs FILE MODULE
-- A line of the file has a kernel's position in the module, a label, and NAME=VALUE pairs. It prints the position, the
-- label and the time of each config that is in the kernel's space and works, and warns of times that are unsure.
local ks = require("kscript")

local opts = ks.options({
  about = "Time the listed configs in turns.",
  { "--configs", "the list", value = "FILE" },
  { "--rounds", "how many turns each gets", type = "integer", default = 25 },
})
local kernels, wanted = ks.open(opts.modules), {}
for line in io.lines(opts.configs) do
  local position, label = line:match("(%d+) (%S+)")
  local kernel, config = kernels[tonumber(position)], {}
  for name, value in line:gmatch("([%w_]+)=(%d+)") do
    config[name] = math.tointeger(tonumber(value))
  end
  wanted[kernel] = wanted[kernel] or { position = position, labels = {}, configs = {} }
  if kernel.space:contains(config) then
    table.insert(wanted[kernel].labels, label)
    table.insert(wanted[kernel].configs, config)
  end
end

local runner <close> = ks.runner(opts.runner)
runner:each(kernels, function(kernel)
  local listed = wanted[kernel]
  for i, result in ipairs(listed and runner:time_interleaved(kernel, listed.configs, { rounds = opts.rounds }) or {}) do
    if result.time_us then print(listed.position, listed.labels[i], result.time_us) end
    local flags = table.concat(result.flags, ", ")
    if flags:find("noisy") or flags:find("throttled") or flags:find("shared_gpu") then
      io.stderr:write(("    %s, %s: %s\n"):format(ks.short_key(kernel.key), listed.labels[i], flags))
    end
  end
end)
return runner:exit_code()
