local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local function traffic(kind, match)
  local k = ks.open(("tests/inductor/kinds/%s.py"):format(kind), { match = match })[1]
  t.assertEquals(k.bytes, k.bytes_read + k.bytes_written)
  return { k.bytes_read, k.bytes_written, k.bytes_upper_bound }
end

t.test("an in-place argument is a read and a write; a buffer that is only reused is not", function()
  t.assertEquals(traffic("slices", "copy__mul"), { 20000, 20000, false })
  t.assertEquals(traffic("pooled", "relu"), { 51200, 51200, false })
  t.assertEquals(traffic("indexing", "nll_loss")[2], 4)
  t.assertEquals(traffic("indexing", "nll_loss")[1], 512 * (8 + 4 + 4 + 4))
  local k = ks.open(t.module([[name = "double_in_place", args = function() return { ks.inout("f32", { 100 }) } end,
    launch = function() return { grid = 1, block = 1 } end]]))[1]
  t.assertEquals({ k.bytes_read, k.bytes_written }, { 400, 400 })
end)

t.test("of a slice or a broadcast, only the bytes touched count", function()
  t.assertEquals(traffic("slices", "sin_slice"), { 4 * 100 * 64, 4 * 100 * 64, false })
  t.assertEquals(traffic("slices", "add_slice"), { 4 * (300 * 256 + 256), 4 * 300 * 256, false })
  t.assertEquals(traffic("slices", "pad"), { 4 * 150 * 256, 4 * 150 * 260, false })
  t.assertEquals(traffic("symbolic", "exp"), { 4 * 300 * (500 + 2), 4 * 300 * 500, false })
end)

t.test("a gather counts a row for each index, and is labelled an upper bound", function()
  t.assertEquals(traffic("indexing", "dropout"), { 8 + 512 * 8 + 4 * 512 * 64, 4 * 512 * 64, true })
  local run = t.compile("tests/inductor/kinds/indexing.py", nil, "--kernel", "dropout")
  t.contains(run.stdout, "[upper_bound]", "GB and GB/s are at most this")
  t.assertTrue(run.kernel.bytes_upper_bound)
end)

t.test("counts agree with visiting every index, on random kernels", function()
  t.assertTrue(t.pythons({ { "tests/inductor/footprints.py" } })[1] > 500)
end)

t.device_test("a rate above the hardware's peak is flagged and explained", function(env)
  local run = t.recipe("bandwidth", { t.module(t.twice({ t.RIGHT }, "bytes = 1e9, flops = 0")), "--cache", "hot" }, env)
  t.contains(run.stdout, "above_peak]", "faster than the memory's peak")
end)

t.test("bytes are the same without Inductor's figure, and differ from it only as the docs say", function()
  local same, given = 0, 0
  for _, name in ipairs({ "flux", "albert" }) do
    local folder = t.folder()
    t.shell(("cp -r %s/. %s && cd %s && chmod -R u+w . && sed -i \"s/, 'kernel_num_gb': [0-9.e-]*//\" */*.py")
      :format(t.quote(t.shared("inductor/" .. name)), t.quote(folder), t.quote(folder)))
    local stripped = ks.open(folder)
    for i, k in ipairs(ks.open(t.shared("inductor/" .. name))) do
      t.assertEquals({ stripped[i].bytes, stripped[i].meta.kernel_num_gb }, { k.bytes })
      local theirs = math.floor(k.meta.kernel_num_gb * 1e9 + 0.5)
      same, given = same + (theirs == k.bytes and 1 or 0), given + 1
    end
  end
  t.assertEquals({ same, given }, { 67, 97 })
  local rope = ks.open(t.shared("inductor/flux"), { match = "cfchejys7u" })[1]
  t.assertNil(files.read(rope.meta.source):find("load(in_out_ptr", 1, true))
  t.assertEquals(util.whole(rope.meta.kernel_num_gb * 1e9 // 1 - rope.bytes), rope.bytes_written)
end)
