-- What the running recipe's command line has said that ks.open and ks.time_modules apply by themselves.
local util = require("kscript.base.util")

local command_line = {}

---@class ks.CommandLine
---@field shape? table<string, any>
---@field trace? string
---@field compiler? string
---@field deadline number for reading modules, which may come before there is a runner
---@field writing table<string, ks.Destination> the files that it asks for, by option

---@type ks.CommandLine
local current = { deadline = math.huge, writing = {} }

---@return ks.CommandLine
function command_line.get()
  return current
end

---@param given ks.CommandLine
function command_line.set(given)
  current = given
end

---For a recipe that another calls, and that has a command line of its own.
---@return table # puts the caller's back when it is closed
function command_line.nested()
  local outer = current
  local outer_args = rawget(_G, "arg")
  current = { deadline = outer.deadline, writing = {} }
  return util.finally(function()
    current = outer
    rawset(_G, "arg", outer_args)
  end)
end

return command_line
