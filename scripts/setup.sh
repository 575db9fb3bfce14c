#!/usr/bin/env bash
# Installs what is missing, on Debian or Ubuntu, and says so.
#   build     compiler, Lua and libraries, CUDA's headers; writes build/config.mk
#   run       a whole CUDA that suits the GPU and the driver
#   test      the test library, a terminal, a browser, libFuzzer, nvcc, CUTLASS, NumPy, Ray, Triton and PyTorch's files
#   wheel     the build backend, which test and lint install too
#   releases  each supported release of PyTorch, with the Triton that it pins
#   bench     the peers
#   lint      linters and type checkers
# System packages come from apt. Everything else goes under build/.
# With SETUP_NO_PROMPT set, as under pip, sudo may not ask for a password.
set -euo pipefail
cd "$(dirname "$0")/.."

venv=build/venv
python=${KSCRIPT_PYTHON:-python3}

say() { echo "setup: $*" >&2; }

# Takes the reason, then the packages.
stop_without_packages() {
  say "$1. Run this as root, and then try again:"
  say "  apt-get update && apt-get install --no-install-recommends ${*:2}"
  exit 1
}

apt_install() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian or Ubuntu; assuming that you have the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing with apt: ${missing[*]}"
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null || stop_without_packages "there is no sudo" "${missing[@]}"
    as_root=(sudo ${SETUP_NO_PROMPT:+--non-interactive})
  fi
  "${as_root[@]}" apt-get update -qq || stop_without_packages "could not run apt-get update as root" "${missing[@]}"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
    stop_without_packages "apt-get install failed" "${missing[@]}"
}

pip_install() {
  if [[ ! -x $venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
    python3 -m venv "$venv"
  fi
  say "installing into $venv: $*"
  "$venv/bin/pip" install -q --disable-pip-version-check --no-warn-conflicts "$@"
}

# Takes a program, which is also its package's name, and a version.
conda_install() {
  command -v "$1" >/dev/null || [[ -x build/$1/bin/$1 ]] && return
  command -v micromamba >/dev/null || { say "$1 is missing; install it, or micromamba to fetch it" && exit 1; }
  say "installing into build/$1: $1"
  micromamba create -q -y -p "$PWD/build/$1" --override-channels -c conda-forge "$1=$2"
}

has_modules() {
  "$1" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
    "${@:2}" 2>/dev/null
}

has_luv() {
  echo 'int main(void) { return 0; }' | ${CC:-cc} -x c - -l:liblua5.4-luv.a -o /dev/null 2>/dev/null
}

stop_without_luv() {
  say "kscript needs luv built for Lua 5.4 (liblua5.4-luv.a), which this system does not have."
  say "Debian 12, Ubuntu 24.04 and later have it. Build there, in a container if need be;"
  say "the tarball that 'make dist' packs on Debian 12 also runs on Ubuntu 22.04."
  exit 1
}

# Asks apt first, so that nothing is installed for a build that cannot work.
check_luv_is_offered() {
  local offered
  offered=$(apt-cache show lua-luv-dev 2>/dev/null) || return 0
  [[ $offered == *lua5.4-luv* ]] || has_luv || stop_without_luv
}

# A driver for CUDA 12 cannot run what CUDA 13 compiles.
has_driver_for_12() {
  python3 -c 'import ctypes, sys
version = ctypes.c_int()
ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
sys.exit(version.value // 1000 != 12)' 2>/dev/null
}

setup_build() {
  check_luv_is_offered
  apt_install gcc libc6-dev liblua5.4-dev lua-filesystem-dev lua-luv-dev libuv1-dev \
    libjansson-dev libxxhash-dev zlib1g-dev lua-argparse libedit-dev libbsd-dev libmd-dev \
    libncurses-dev libsqlite3-dev libjs-chart.js
  has_luv || stop_without_luv
  local flags
  if ! flags=$(scripts/cuda_flags.sh); then
    say "found no CUDA 12 or 13 with all of its headers"
    if has_driver_for_12; then
      pip_install nvidia-cuda-{runtime,nvrtc,cupti,cccl,nvcc}-cu12'==12.9.*'
    else
      pip_install nvidia-cuda-{runtime,nvrtc,cupti,cccl,crt}'==13.0.*'
    fi
    flags=$(scripts/cuda_flags.sh)
  fi
  echo "CUDA_FLAGS = $flags" >build/config.mk
}

# The CUDA that is enough to build with may lack CCCL, or not suit the GPU or the driver. The program knows.
setup_run() {
  local requirement
  [[ -z ${KSCRIPT_CUDA:-} ]] || return 0 # nothing else would be used
  requirement=$(build/kscript -e 'io.write(require("kscript.api.installation").missing_cuda() or "")')
  [[ -n $requirement ]] || return 0
  say "found no whole CUDA that suits this machine; build/kscript doctor says why"
  pip_install "$requirement"
}

setup_wheel() {
  has_modules "$venv/bin/python" hatchling || pip_install hatchling==1.33.0
}

setup_test() {
  setup_wheel
  apt_install g++ lua-unit procps tmux cmark-gfm clang
  [[ -d $(clang -print-runtime-dir) ]] || apt_install "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev"
  # Ubuntu has Chromium only as a snap. Without a browser, the page's tests are skipped.
  if grep -qs '^ID=debian' /etc/os-release; then apt_install chromium chromium-driver; fi
  has_modules "$venv/bin/python" selenium || pip_install selenium==4.27.1
  has_modules "$venv/bin/python" cutlass_library || pip_install --no-deps nvidia-cutlass==4.2.0.0
  has_modules "$venv/bin/python" numpy || pip_install numpy
  command -v nvcc >/dev/null || [[ -x /usr/local/cuda/bin/nvcc ]] ||
    compgen -G "$venv/lib/*/site-packages/nvidia/cu13/bin/nvcc" >/dev/null ||
    pip_install 'cuda-toolkit[nvcc,cudart,cccl,cublas]==13.0.*'
  has_modules "$venv/bin/python" ray || pip_install ray==2.61.0 ||
    say "Ray has no wheel for this Python, so its tests are skipped"
  has_modules "$venv/bin/python" atheris || pip_install --only-binary=:all: 'atheris<4' ||
    say "atheris has no wheel for this Python, so its fuzz target is skipped"
  has_modules "$python" triton torch || has_modules "$venv/bin/python" triton torch ||
    pip_install --no-deps triton==3.6.0 torch==2.11.0 # only read, never imported
  has_modules "$python" typing_extensions triton torch ||
    has_modules "$venv/bin/python" typing_extensions || pip_install --no-deps typing_extensions
  # Only its Python files are read, and they are the same in this wheel, which is the smallest.
  [[ -d build/older-torch/torch ]] || pip_install --no-deps --no-compile --only-binary=:all: \
    --platform macosx_11_0_arm64 --python-version 3.12 --target build/older-torch torch==2.10.0
}

# PyTorch, its Triton, and whether it is installed whole. A whole one can be imported, and takes 6 GB.
RELEASES=(
  "2.9.1 3.5.1 whole"
  "2.10.0 3.6.0 files"
  "2.11.0 3.6.0 whole"
  "2.12.1 3.7.1 files"
  "2.13.0 3.7.1 files"
  "2.14.1 3.8.0 files"
  "2.15.0 3.9.0 files"
  "2.16.0 3.9.0 whole"
)

setup_releases() {
  local release torch triton extent folder install
  has_modules "$venv/bin/python" uv || pip_install uv==0.13.15
  for release in "${RELEASES[@]}"; do
    read -r torch triton extent <<<"$release"
    folder=build/releases/${torch%.*}
    [[ -f $folder/installed ]] && continue
    say "installing into $folder: PyTorch $torch ($extent) and Triton $triton"
    "$venv/bin/uv" venv -q --clear --python "$venv/bin/python" "$folder"
    install=("$venv/bin/uv" pip install -q --python "$folder/bin/python")
    if [[ $extent == whole ]]; then
      "${install[@]}" "torch==$torch" "triton==$triton" numpy setuptools
    else
      "${install[@]}" "triton==$triton" typing_extensions
      MACOSX_DEPLOYMENT_TARGET=15.0 "${install[@]}" --no-deps --python-platform macos "torch==$torch"
    fi
    touch "$folder/installed"
  done
}

# Takes a module, then the packages that provide it.
peer_install() {
  PYTHONPATH=build/peers${PYTHONPATH:+:$PYTHONPATH} has_modules "$python" "$1" && return
  say "installing into build/peers: $1"
  "$python" -m pip install -q --disable-pip-version-check --target build/peers "${@:2}"
}

setup_bench() {
  peer_install kernel_tuner kernel_tuner==1.5.0 'cuda-bindings==13.*'
  peer_install diffusers diffusers==0.43.0 transformers==5.17.0
  peer_install fla fla-core==0.6.2
  peer_install cutlass_library --no-deps nvidia-cutlass==4.2.0.0
}

setup_lint() {
  setup_wheel # mypy reads its types
  apt_install clang-format clang-tidy lua-check shellcheck node-typescript
  command -v node >/dev/null || apt_install nodejs
  has_modules "$venv/bin/python" ruff mypy importlinter || pip_install ruff==0.14.0 mypy==1.18.2 import-linter==2.7
  conda_install lua-language-server 3.17.1
  conda_install biome 2.4.10
}

mkdir -p build
for part in "$@"; do
  case $part in
    build) setup_build ;;
    run) setup_run ;;
    test) setup_test ;;
    wheel) setup_wheel ;;
    releases) setup_releases ;;
    bench) setup_bench ;;
    lint) setup_lint ;;
    *) say "unknown part '$part': choose build, run, test, wheel, releases, bench or lint" && exit 2 ;;
  esac
done
