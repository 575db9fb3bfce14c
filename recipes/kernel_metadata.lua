local ks = require("kscript")

local opts = ks.options({
  about = "List what each kernel is made of. It needs no GPU.",
  format = "kscript-metadata",
  only = { "--kernel", "--shape", "--json", "--csv", "--html" },
})

-- Those of Inductor's kernel_metadata table, and then the operators that a kernel fuses.
local COLUMNS = { "kernel_name", "kernel_path", "kernel_category", "size_hints", "reduction_hint", "line_of_code",
  "num_load", "num_store", "num_for_loop", "num_atomic_add", "num_args", "xnumel", "ynumel", "rnumel",
  "kernel_args_num_gb", "operators" }

local rows = {}
local unread = 0
for i, kernel in ipairs(ks.open(opts.modules, { match = opts.kernel })) do
  local meta = kernel.meta
  if kernel.unsupported and not meta.num_args then
    ks.warn("%s was not read: %s", kernel.name, kernel.unsupported)
    unread = unread + 1
  end
  local counted_gb = kernel.bytes and kernel.bytes / 1e9
  rows[i] = { kernel_name = kernel.name, kernel_path = meta.source, kernel_category = meta.category,
    symbols = meta.symbols, kernel_args_num_gb = meta.kernel_num_gb or counted_gb }
  for _, name in ipairs(COLUMNS) do
    rows[i][name] = rows[i][name] or meta[name]
  end
end

local shown = { "kernel_name", table.unpack(COLUMNS, 3) }
table.insert(shown, "symbols") -- what --shape can set
table.insert(shown, ks.column("kernel_path", "kernel_path", nil, nil, 10)) -- last, since it is long
print(ks.table(rows, shown))
ks.save({ format = "kscript-metadata", version = 1, columns = COLUMNS, rows = rows }, opts.output)
return unread < #rows
