-- What a run knows without measuring: what the store holds, and what the run has measured, or is measuring, for a
-- kernel that is the same apart from its name. Both go by the same keys.
local Store = require("kscript.store")

---All that is known of one subject.
---@class ks.Book
---@field first ks.Session
---@field checking? ks.Checking
---@field outcomes table<string, table> by code
---@field waiting table<string, { session: ks.Session, job: ks.Job }[]> for the codes that are being measured
---@field rounds table<string, table[]|false> of finishes; false while they are being timed

---@class ks.Ledger
---@field private options ks.RunnerOptions
---@field private books table<string, ks.Book>
---@field private opened? ks.RunStore
local Ledger = {}
Ledger.__index = Ledger

---@param options ks.RunnerOptions
---@return ks.Ledger
function Ledger.new(options)
  return setmetatable({ options = options, books = {} }, Ledger)
end

---@return ks.RunStore
function Ledger:store()
  self.opened = self.opened or Store.open(self.options.store, self.options.cache_only)
  return self.opened
end

---@param subject string
---@param session ks.Session
---@return ks.Book
function Ledger:book(subject, session)
  self.books[subject] = self.books[subject] or { first = session, outcomes = {}, waiting = {}, rounds = {} }
  return self.books[subject]
end

function Ledger:close()
  if self.opened then self.opened:close() end
end

return Ledger
