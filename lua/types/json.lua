---@meta kscript.json

---@class ks.Json
---@field decode fun(text: string, nullable: table<string, boolean>?): any under those keys, null stays json.null
---@field encode fun(value: any, for_a_file: boolean?): string
---@field object fun(t: table): table marks a table as an object, in case it is empty
---@field null lightuserdata
local json = {}

return json
