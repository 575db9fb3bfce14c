-- Inductor's settings as people write them, such as "triton.persistent_reductions=False".
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local PYTHONS_WORDS = { True = "true", False = "false" }

---@param texts? string[] each is NAME=VALUE, or several of those with commas between them
---@return table<string, ks.Value>
return function(texts)
  if texts ~= nil and not util.is_list(texts) then errors.blame("settings are a list of texts, each NAME=VALUE") end
  local settings = {}
  for _, text in ipairs(texts or {}) do
    for _, assignment in ipairs(util.split(text, ",")) do
      local name, value = assignment:match("^([%a_][%w_.]*)%s*=%s*(%S.*)$")
      if not name then errors.input("a setting is NAME=VALUE, as in layout_optimization=False, not '%s'", text) end
      settings[name] = config.value_of(PYTHONS_WORDS[value] or value)
    end
  end
  return settings
end
