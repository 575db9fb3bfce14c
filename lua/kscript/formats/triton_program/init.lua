-- The kernels that a captured program launched through Triton itself, and not through Inductor.
local as_graph = require("kscript.formats.as_graph")
local folder = require("kscript.formats.triton_program.folder")
local read = require("kscript.formats.triton_program.read")

local DEFAULT_INPUT_BYTES = 256e6

---@type ks.Capturing
local capture = {
  files_in = folder.files_in,
  why_refused = function(root, is_capture)
    if folder.files_in(root)[1] and not is_capture then return "has files in jit/ that kscript did not put there" end
  end,
  environment = function(_, settings)
    return {
      KSCRIPT_COLLECT_JIT_BYTES = tostring(settings.jit_input_bytes or DEFAULT_INPUT_BYTES),
      KSCRIPT_COLLECT_AUTOTUNE = settings.autotune and "1" or "",
    }
  end,
  count_modules = function(root)
    return folder.has_launches(root) and 1 or 0
  end,
}

---@type ks.Format
return {
  rank = 20,
  title = "a capture",
  contents = "captured launches",
  extensions = {},
  detect = function(root)
    if folder.has_launches(root) then return root, folder.inputs_in(root) end
  end,
  read = read,
  capture = capture,
  whole_module = as_graph("each kind of launch once, in order, as a CUDA graph"),
}
