-- ks.t1_module: the text of a module.lua for a T1 file. Where the format leaves a choice, this follows Kernel Tuner.
local check = require("kscript.api.helpers.check")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local lua_text = require("kscript.api.helpers.lua_text")
local Problem = require("kscript.api.helpers.t1.problem")
local terms = require("kscript.api.helpers.t1.terms")
local translate = require("kscript.api.helpers.t1.translate")
local translate_arguments = require("kscript.api.helpers.t1.arguments")
local util = require("kscript.base.util")
local uv = require("luv")

local AXES = { "X", "Y", "Z" }
local BLOCK_NAMES = { "block_size_x", "block_size_y", "block_size_z" }
local USUAL_BLOCK = { 256, 1, 1 } -- Kernel Tuner's, where there is no param of that name

local MODULE = [[
-- Written by kscript new_module, from the T1 file ${file}.
${doubts}local ks = require("kscript")

local function geometry(c, s)
  return {
    grid = { ${grid} },
    block = { ${block} },
${shared}  }
end

return {
  ks.kernel({
    name = ${name},
    source = ${source},
${entry}${options}    shape = { ${shape} },
    params = {
${params}    },
${default}${valid}    -- These are the macros that Kernel Tuner defines.
    defines = function(c, s)
      local launch = geometry(c, s)
      local macros = { kernel_tuner = 1 }
      for i, axis in ipairs({ "x", "y", "z" }) do
        macros["block_size_" .. axis] = launch.block[i]
${grid_macros}      end
      for name, value in pairs(c) do
        macros[name] = value
      end
      return macros
    end,
    args = function(s)
      return {
${args}      }
    end,
${constants}    launch = geometry,
  }),
}
]]

---@param lines string[]
---@param indent integer
---@return string
local function indented(lines, indent)
  return table.concat(util.map(lines, function(line)
    return (" "):rep(indent) .. line .. "\n"
  end))
end

---@param list ks.Term[]
---@return string
local function codes(list)
  return table.concat(util.map(list, function(term)
    return term.code
  end), ", ")
end

---@param problem ks.Problem
---@return ks.Term[]
local function block_of(problem)
  return util.map(AXES, function(axis, i)
    local given = (problem.kernel.LocalSize or {})[axis]
    local own = problem.launch_names[BLOCK_NAMES[i]]
    if given == BLOCK_NAMES[i] and not own then
      problem:doubt("its LocalSize names %s, which is no param, so the block's %s is %d", given, axis, USUAL_BLOCK[i])
      return terms.known(USUAL_BLOCK[i])
    end
    if given then return translate(given, problem.launch_names, "LocalSize", terms.number) end
    return own or terms.known(problem.kernel.LocalSize and 1 or USUAL_BLOCK[i])
  end)
end

---@param size ks.Term
---@param divisor ks.Term
---@return ks.Term
local function divided_up(size, divisor)
  if size.value == 1 or divisor.value == 1 then return size end
  return terms.atom("number", ("ks.cdiv(%s, %s)"):format(size.code, divisor.code))
end

---Kernel Tuner divides the ProblemSize, and does not look at the GlobalSize. That counts blocks for CUDA, and threads
---for OpenCL.
---@param problem ks.Problem
---@param block ks.Term[]
---@return ks.Term[]
local function grid_of(problem, block)
  local kernel = problem.kernel
  local sizes = assert(problem.launch_names.ProblemSize.items)
  if not (sizes[1] or kernel.GlobalSize) then errors.input("it has neither a ProblemSize nor a GlobalSize") end
  local grid = {}
  for i, axis in ipairs(AXES) do
    local listed = kernel["GridDiv" .. axis] or {}
    local is_flat = not listed[1] and tonumber((kernel.GlobalSize or {})[axis]) == 1
    if sizes[i] and is_flat then
      problem:doubt("its GlobalSize's %s is 1, so the grid does not follow its ProblemSize there", axis)
      grid[i] = terms.known(1)
    elseif sizes[1] then
      local divisor = block[i]
      for position, text in ipairs(listed) do
        local factor = translate(text, problem.launch_names, "GridDiv" .. axis, terms.number)
        divisor = position == 1 and factor or terms.binary("*", divisor, factor)
      end
      grid[i] = divided_up(sizes[i] or terms.known(1), divisor)
    else
      local size = translate(kernel.GlobalSize[axis] or 1, problem.launch_names, "GlobalSize", terms.number)
      local counts_threads = (kernel.GlobalSizeType or kernel.Language) == "OpenCL"
      grid[i] = counts_threads and divided_up(size, block[i]) or size
    end
  end
  return grid
end

---@param problem ks.Problem
---@return string
local function valid_of(problem)
  if not problem.conditions[1] then return "" end
  local lines = util.map(problem.conditions, function(text, i)
    local holds = translate(text, problem.launch_names, "condition " .. i, terms.truth)
    return ("if not (%s) then return false end"):format(holds.code)
  end)
  return ("    valid = function(c, s)\n%s      return true\n    end,\n"):format(indented(lines, 6))
end

---@param problem ks.Problem
---@return string
local function default_of(problem)
  local names = util.merge(problem.launch_names)
  local entries = {}
  for _, param in ipairs(problem.params) do
    local value = param.values[util.find(param.values, param.default) or 1]
    if param.default ~= nil and value ~= param.default then
      problem:doubt("the Default of %s is not among its Values, so it is %s", param.name, value)
    end
    names[param.name] = terms.known(value)
    table.insert(entries, ("%s = %s,"):format(lua_text.key(param.name), lua_text.literal(value)))
  end
  for i, text in ipairs(problem.conditions) do
    if translate(text, names, "condition " .. i, terms.truth).value == false then
      problem:doubt("its defaults break condition %d, so the default is the first valid config", i)
      return ""
    end
  end
  return ("    default = {\n%s    },\n"):format(indented(entries, 6))
end

---Kernel Tuner puts each param's value in place of its name, as in kernel<block_size_x>.
---@param problem ks.Problem
---@return string
local function entry_of(problem)
  local arguments = problem.kernel.KernelName:match("<.*") or ""
  for word in arguments:gmatch("[%a_][%w_]*") do
    if problem.size_names[word] then
      local name = lua_text.literal(problem.kernel.KernelName)
      return ('    entry = function(c)\n      return ((%s):gsub("[%%w_]+", c))\n    end,\n'):format(name)
    end
  end
  return ""
end

---Kernel Tuner looks beside the file, and one folder up.
---@param problem ks.Problem
---@param path string of the T1 file
---@param folder string the module's
---@return string source as the module gives it
---@return string? text unless it cannot be read
local function source_of(problem, path, folder)
  local named = problem.kernel.KernelFile
  local home = assert(uv.fs_realpath(files.parent(path)))
  local found = files.join(home, named)
  local above = files.join(files.parent(home), named)
  if not files.is_file(found) and files.is_file(above) then found = above end
  local text = files.is_file(found) and files.read_text(found) or nil
  if not text then problem:doubt("its KernelFile, %s, is not there", named) end
  local is_beside = uv.fs_realpath(folder) == home and found ~= above
  return is_beside and named or found, text
end

---@param problem ks.Problem
---@param text? string of its source
local function doubt_the_rest(problem, text)
  local kernel = problem.kernel
  local language = kernel.Language or "CUDA"
  if language:upper() ~= "CUDA" then
    problem:doubt("its Language is %s, so the source needs a header that turns that into CUDA", language)
  end
  local bare_name = kernel.KernelName:match("([%w_]+)%s*<") or kernel.KernelName:match("[%w_]*$")
  if text and not (text:find(bare_name, 1, true) or text:find("#%s*include%s*\"")) then
    problem:doubt("%s does not have the kernel %s", kernel.KernelFile, bare_name)
  end
  if kernel.ReferenceArguments then
    problem:doubt("its ReferenceArguments are left out, so configs are checked against the default; add a reference")
  end
end

---@param name string
---@param entries string[]
---@return string # a key whose value is a table on one line; nothing if that is empty
local function short_table(name, entries)
  if not entries[1] then return "" end
  return ("    %s = { %s },\n"):format(name, table.concat(entries, ", "))
end

---@param path string
---@param folder string
---@return string text
---@return string[] doubts
local function module_of(path, folder)
  local problem = Problem.read(path)
  local source, text = source_of(problem, path, folder)
  doubt_the_rest(problem, text)
  local block = block_of(problem)
  local args, constants, shared = translate_arguments(problem)
  -- A macro that changes with the sizes would make each shape a build of its own.
  local needs_grid = not text or text:find("grid_size_[xyz]") or text:find('#%s*include%s*"')
  local parts = {
    file = util.printable(files.name(path)),
    name = lua_text.literal(problem.kernel.KernelName),
    source = lua_text.literal(source),
    entry = entry_of(problem),
    options = short_table("options", util.map(problem.kernel.CompilerOptions or {}, lua_text.literal)),
    shape = table.concat(util.map(problem.sizes, function(size)
      return ("%s = %s"):format(size.name, size.value)
    end), ", "),
    params = indented(util.map(problem.params, function(param)
      return ("%s = { %s },"):format(lua_text.key(param.name), codes(util.map(param.values, terms.known)))
    end), 6),
    default = default_of(problem),
    valid = valid_of(problem),
    grid = codes(grid_of(problem, block)),
    block = codes(block),
    shared = shared.value == 0 and "" or ("    shared = %s,\n"):format(shared.code),
    grid_macros = needs_grid and '        macros["grid_size_" .. axis] = launch.grid[i]\n' or "",
    args = indented(args, 8),
    constants = short_table("constants", constants),
  }
  parts.doubts = table.concat(util.map(problem.doubts, function(doubt)
    return ("-- To put right: %s.\n"):format(doubt)
  end))
  return (MODULE:gsub("%${([%l_]+)}", parts)), problem.doubts
end

---@param path string
---@param options? { folder: string? } where the module will be; beside the file by default
---@return string text
---@return string[] doubts what the file leaves to put right, which the text lists too
return function(path, options)
  check.type(path, "string", "ks.t1_module's path")
  options = options or {}
  errors.check_keys(options, { "folder" }, "ks.t1_module's options")
  local is_read, outcome, doubts = pcall(module_of, path, options.folder or files.parent(path))
  local is_refused = not is_read and errors.code_of(outcome, errors.FAILED) == errors.BAD_INPUT
  if is_refused then errors.input("%s: %s", path, outcome) end
  if not is_read then error(outcome, 0) end
  return outcome, doubts
end
