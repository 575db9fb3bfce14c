-- The store's file: its schema, and opening it so that any number of processes can share it.
local core = require("kscript.core")
local files = require("kscript.base.files")
local lfs = require("lfs")
local uv = require("luv")

local database = {}

database.VERSION = 1
local APPLICATION = 0x6B736372 -- "kscr"
local BUSY_MS = 60000 -- how long to wait for another process's lock
local RETRY_MS = 5

-- docs/store.md describes the columns. Rows refer to each other by hashes, so two stores merge as they are.
local SCHEMA = {
  [[CREATE TABLE gpus (name TEXT PRIMARY KEY, properties TEXT NOT NULL) WITHOUT ROWID]],
  [[CREATE TABLE subjects (subject TEXT PRIMARY KEY, work TEXT NOT NULL, gpu TEXT NOT NULL, compiler TEXT NOT NULL,
      timer TEXT NOT NULL, cache TEXT NOT NULL, settings TEXT NOT NULL, name TEXT NOT NULL, key TEXT NOT NULL,
      kernel TEXT NOT NULL, checking TEXT, used INTEGER NOT NULL)]],
  [[CREATE INDEX subjects_by_work ON subjects (work)]],
  [[CREATE TABLE measurements (subject TEXT, code TEXT, value TEXT NOT NULL, made INTEGER NOT NULL,
      PRIMARY KEY (subject, code)) WITHOUT ROWID]],
  [[CREATE TABLE rounds (subject TEXT NOT NULL, code TEXT NOT NULL, value TEXT NOT NULL, made INTEGER NOT NULL,
      PRIMARY KEY (subject, code))]],
  [[CREATE TABLE picks (subject TEXT NOT NULL, code TEXT NOT NULL, value TEXT NOT NULL, made INTEGER NOT NULL,
      PRIMARY KEY (subject, code))]],
  ("PRAGMA application_id = %d"):format(APPLICATION),
  ("PRAGMA user_version = %d"):format(database.VERSION),
}
database.OF_SUBJECTS = { "measurements", "rounds", "picks" }

-- A write-ahead log needs shared memory, which the clients of a network file system do not have. There are too many of
-- those to list, so the log is used only on these local ones. The keys are the types that statfs reports.
local LOCAL_FILE_SYSTEMS = {
  [0xEF53] = "ext4",
  [0x58465342] = "XFS",
  [0x9123683E] = "Btrfs",
  [0x2FC12FC1] = "ZFS",
  [0xF2F52010] = "F2FS",
  [0xCA451A4E] = "bcachefs",
  [0x01021994] = "tmpfs",
  [0x858458F6] = "ramfs",
  [0x794C7630] = "overlayfs",
}

---@param path string
---@param is_writing boolean
---@return string
function database.uri(path, is_writing)
  local absolute = path:find("^/") and path or uv.cwd() .. "/" .. path
  local escaped = absolute:gsub("[^%w/._-]", function(character)
    return ("%%%02X"):format(character:byte())
  end)
  local uri = "file://" .. escaped
  -- Even to read a database that uses a write-ahead log, SQLite makes a file beside it, unless it is marked immutable.
  local may_change = is_writing or uv.fs_access(files.parent(absolute), "W") or lfs.attributes(absolute .. "-wal")
  if may_change then return uri end
  return uri .. "?immutable=1"
end

---@param db ks.Database
---@param work fun()
function database.transaction(db, work)
  db:run("BEGIN IMMEDIATE")
  local ok, failure = pcall(function()
    work()
    db:run("COMMIT")
  end)
  if ok then return end
  pcall(db.run, db, "ROLLBACK") -- this fails after errors that SQLite has already rolled back
  error(failure, 0)
end

---Raises an error if the database is neither blank nor a store of this version.
---@param db ks.Database
---@return boolean # whether it has no tables yet
local function is_blank(db)
  local found = db:run([[SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) AS tables
    FROM pragma_application_id, pragma_user_version]])[1]
  if found.application_id == 0 and found.tables == 0 then return true end
  if found.application_id ~= APPLICATION then error("it is another program's database", 0) end
  if found.user_version ~= database.VERSION then
    local text = "it has schema version %d, and this kscript reads %d; upgrade kscript"
    error(text:format(found.user_version, database.VERSION), 0)
  end
  return false
end

---With a write-ahead log, a commit is one write that does not wait for the disk, and it survives a killed process.
---@param db ks.Database
---@param path string
local function choose_journal(db, path)
  local disk = uv.fs_statfs(path) -- not its folder's, since it may be a link or a mount
  local is_local = disk ~= nil and LOCAL_FILE_SYSTEMS[disk.type & 0xFFFFFFFF] ~= nil
  local mode = is_local and "WAL" or "TRUNCATE"
  for waited = 0, BUSY_MS, RETRY_MS do -- SQLite does not wait for the lock that this takes
    local ok, failure = pcall(db.run, db, "PRAGMA journal_mode = " .. mode)
    if ok then break end
    if waited == BUSY_MS or not tostring(failure):find("locked") then error(failure, 0) end
    uv.sleep(RETRY_MS)
  end
  db:run("PRAGMA synchronous = NORMAL")
end

---@param db ks.Database
local function create(db)
  database.transaction(db, function()
    if not is_blank(db) then return end -- another process was first
    for _, statement in ipairs(SCHEMA) do
      db:run(statement)
    end
  end)
end

---When only reading, a store that is missing or blank opens as an empty one in memory. Errors are plain strings.
---@param path string
---@param is_writing boolean
---@return ks.Database
function database.open(path, is_writing)
  if files.is_folder(path) then error("it is a folder", 0) end
  if is_writing then files.make_folders(files.parent(path)) end
  local is_absent = not (is_writing or lfs.attributes(path))
  local uri = is_absent and ":memory:" or database.uri(path, is_writing)
  local db = core.database(uri)
  local ok, failure = pcall(function()
    db:run(("PRAGMA busy_timeout = %d"):format(BUSY_MS))
    local was_blank = is_blank(db)
    if is_writing then choose_journal(db, path) end
    if was_blank and not is_writing then
      db:close()
      db = core.database(":memory:")
    end
    if was_blank then create(db) end
  end)
  if ok then return db end
  db:close()
  error(failure, 0)
end

return database
