-- Recordings: kscript's own results, Kernel Tuner's caches and T4 files. Their kernels are replayed, and never run.
local recording = require("kscript.formats.recording.read")

---@type ks.Format
return {
  rank = 30,
  title = "a results .json",
  contents = "results",
  extensions = { "json", "gz" },
  detect = function(folder)
    local found = recording.files_in(folder)
    if found[1] then return folder, found end
  end,
  read = recording.read,
}
