-- Runs libFuzzer on targets, from their seeds: kscript tests/fuzz/run.lua [TARGET...] [-libFuzzer's flag...]
-- An input that fails is kept in build/, as fuzz-TARGET-crash-....
local files = require("kscript.base.files")
local util = require("kscript.base.util")
local uv = require("luv")

local scratch = files.temporary_folder()
uv.os_setenv("KSCRIPT_CACHE_DIR", scratch)
local targets, names, flags, failed = dofile("tests/fuzz/targets.lua"), {}, {}, false
for _, word in ipairs(arg) do
  if not (targets[word] or word:find("^%-[%w_]+=[%w_]+$")) then error("there is no target or flag " .. word, 0) end
  table.insert(targets[word] and names or flags, word)
end

for _, name in ipairs(names[1] and names or util.sorted_keys(targets)) do
  files.make_folders(("%s/corpus/%s"):format(scratch, name))
  for i, seed in ipairs(targets[name].seeds) do
    assert(files.write(("%s/corpus/%s/%d"):format(scratch, name, i), seed))
  end
  local command = 'KSCRIPT_FUZZ=%s %s "$KSCRIPT_CACHE_DIR/corpus/%s" -artifact_prefix=build/fuzz-%s- '
    .. "-verbosity=0 -print_funcs=0 -print_final_stats=1 -timeout=20 -detect_leaks=0 %s"
  io.stderr:write("== ", name, "\n")
  local program = targets[name].program or "build/kscript-fuzz"
  failed = not os.execute(command:format(name, program, name, name, table.concat(flags, " "))) or failed
end
files.remove_tree(scratch)
return not failed
