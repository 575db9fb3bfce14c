-- What scripts/setup.sh finds, and what it says on a system that cannot build.
local t = require("support")

local KERNEL_RECORD = "CUpti_ActivityKernel9"

--- A folder for the PATH, with these shell scripts.
local function programs(scripts)
  local folder = t.folder(scripts)
  t.shell("chmod +x " .. t.quote(folder) .. "/*")
  return folder
end

local function cuda_flags(variables)
  return t.shell("env -u KSCRIPT_CUDA -u CUDA_HOME -u CUDA_PATH " .. variables .. " scripts/cuda_flags.sh")
end

t.test_once("the build finds CUDA 12's wheels through KSCRIPT_CUDA, and says when it passes them over", function()
  local site = t.folder({ ["nvidia/cuda_runtime/include/cuda.h"] = "", ["nvidia/cuda_nvrtc/include/nvrtc.h"] = "",
    ["nvidia/cuda_nvcc/include/crt/host_defines.h"] = "", ["nvidia/cuda_cupti/include/cupti.h"] = "",
    ["nvidia/cuda_cupti/include/cupti_activity.h"] = KERNEL_RECORD }, "a b")
  local flags = ("runtime nvrtc nvcc cupti"):gsub("%l+", function(wheel)
    return ("-isystem '%s/nvidia/cuda_%s/include'"):format(site, wheel)
  end)
  for _, below in ipairs({ "", "/nvidia", "/nvidia/cuda_nvrtc" }) do
    t.assertEquals(cuda_flags("KSCRIPT_CUDA=" .. t.quote(site .. below)).stdout, flags .. "\n")
  end
  os.remove(site .. "/nvidia/cuda_nvcc/include/crt/host_defines.h")
  local run = cuda_flags("KSCRIPT_CUDA=" .. t.quote(site))
  t.assertNotStrContains(run.stdout, site)
  t.contains(run.stderr, site .. " lacks")
end)

t.test_once("the build finds conda's headers on an ARM server", function()
  local include, headers = "targets/sbsa-linux/include", {}
  for _, name in ipairs({ "cuda.h", "nvrtc.h", "crt/host_defines.h", "cupti.h", "cupti_activity.h" }) do
    headers[include .. "/" .. name] = KERNEL_RECORD
  end
  local prefix, path = t.folder(headers), programs({ uname = "#!/bin/sh\necho aarch64\n" })
  local run = cuda_flags(('PATH=%s:"$PATH" CONDA_PREFIX=%s'):format(t.quote(path), t.quote(prefix)))
  t.assertEquals(run.stdout, ("-isystem '%s/%s'\n"):format(prefix, include))
end)

t.test_once("where luv has no Lua 5.4 build, the setup says so before it installs anything", function()
  local path = programs({
    ["apt-cache"] = "#!/bin/sh\necho 'Provides: lua5.1-luv-dev, lua5.2-luv-dev, lua5.3-luv-dev'\n",
    ["dpkg-query"] = "#!/bin/sh\nexit 1\n",
    ["apt-get"] = "#!/bin/sh\nexit 9\n",
    sudo = "#!/bin/sh\nexit 9\n",
  })
  local run = t.shell(('PATH=%s:"$PATH" CC=false scripts/setup.sh build'):format(t.quote(path)))
  t.assertEquals(run.code, 1)
  t.contains(run.stderr, "luv built for Lua 5.4", "Debian 12")
  t.assertNotStrContains(run.stderr, "installing")
end)

t.test_once("under pip, sudo may not prompt, and the setup says what to install instead", function()
  local path = programs({
    ["apt-cache"] = "#!/bin/sh\nexit 1\n",
    ["dpkg-query"] = '#!/bin/sh\ncase "$*" in *libjansson-dev | *lua-argparse) exit 1 ;; esac\necho installed\n',
    id = "#!/bin/sh\necho 1000\n",
    ["apt-get"] = "#!/bin/sh\nexit 9\n",
    sudo = '#!/bin/sh\necho "sudo was given $1" >&2\nexit 1\n',
  })
  for setting, first_word in pairs({ ["1"] = "--non-interactive", [""] = "apt-get" }) do
    local run = t.shell(('PATH=%s:"$PATH" SETUP_NO_PROMPT=%s scripts/setup.sh build'):format(t.quote(path), setting))
    t.assertEquals(run.code, 1)
    t.contains(run.stderr, "sudo was given " .. first_word, "--no-install-recommends libjansson-dev lua-argparse\n")
  end
end)

t.test_once("the program and the tracer build with Clang, with and without the sanitizers", function()
  t.need("clang")
  local copy = t.quote(t.folder())
  local run = t.shell(([[
    cp -r Makefile VERSION core editor lua page recipes scripts %s && mkdir %s/build && cp build/config.mk %s/build &&
    ln -s "$PWD/build/venv" %s/build/venv && cd %s &&
    env -u MAKEFLAGS make -j2 -o build/config.mk CC=clang CFLAGS=-O0 build/kscript build/kscript-sanitized >&2 &&
    build/kscript --version && build/kscript-sanitized --version]]):gsub("%%s", { ["%s"] = copy }))
  t.assertEquals(run.code, 0, run.stderr)
end)
