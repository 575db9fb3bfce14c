local ks = require("kscript")

local opts = ks.options({
  about = "Show the size of the compile cache, or clear it.",
  arguments = {},
  only = {},
  { "--clear", "remove all that it holds; runs in progress compile again what they need", type = "flag" },
})

local cache = ks.cache()
if opts.clear then
  ks.clear_cache()
  print(ks.wrap(("removed %d entries, %.1f MB, from %s"):format(cache.entries, cache.bytes / 1e6, cache.folder)))
else
  print(ks.wrap(("%s holds %d entries, %.1f MB; KSCRIPT_CACHE_MB limits it to %g"):format(cache.folder, cache.entries,
    cache.bytes / 1e6, cache.limit / 1e6)))
end
