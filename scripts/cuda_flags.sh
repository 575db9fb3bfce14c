#!/usr/bin/env bash
# Prints the compiler flags for the first installation of CUDA that has every header that the build needs.
# It looks where lua/kscript/toolchain/cuda_installations.lua does, and fails if there is none.
set -euo pipefail
cd "$(dirname "$0")/.."

python=${KSCRIPT_PYTHON:-python3}
targets=("$(uname -m)")
[[ ${targets[0]} != aarch64 ]] || targets=(sbsa aarch64) # NVIDIA's names for ARM servers and for Jetson

# Takes the folders of one installation's headers. If they are enough, prints their flags and exits.
try_folders() {
  local header folder found flags=()
  for header in cuda.h nvrtc.h crt/host_defines.h cupti.h; do
    found=
    for folder in "$@"; do
      [[ -n $found || ! -f $folder/$header ]] || found=$folder
    done
    [[ -n $found ]] || return 0
    [[ ${flags[*]} == *"'$found'"* ]] || flags+=("-isystem '$found'")
  done
  grep -qs CUpti_ActivityKernel9 "$found"/cupti_activity*.h || return 0 # older than CUDA 12
  echo "${flags[*]}"
  exit 0
}

try_toolkit() {
  [[ -n $1 ]] || return 0
  local target folders=("$1/include" "$1/extras/CUPTI/include")
  for target in "${targets[@]}"; do folders+=("$1/targets/$target-linux/include"); done
  try_folders "${folders[@]}"
}

# Takes the folder named nvidia in Python's packages.
try_wheels() {
  try_folders "$1/cu13/include"
  try_folders "$1"/cuda_{runtime,nvrtc,nvcc,cupti}/include
}

if [[ -n ${KSCRIPT_CUDA:-} ]]; then
  try_toolkit "$KSCRIPT_CUDA"
  case $(basename "$KSCRIPT_CUDA") in
    cuda_nvrtc | cuda_runtime | cuda_nvcc | cuda_cccl | cuda_cupti) try_wheels "$(dirname "$KSCRIPT_CUDA")" ;;
  esac
  for nvidia in "$KSCRIPT_CUDA"{,/nvidia} "$KSCRIPT_CUDA"/lib/python3*/site-packages/nvidia; do try_wheels "$nvidia"; done
  echo "setup: $KSCRIPT_CUDA lacks cuda.h, nvrtc.h, crt/host_defines.h or CUDA 12's cupti.h, so the build looks elsewhere" >&2
fi

mapfile -t versioned < <(printf '%s\n' /usr/local/cuda-[0-9]* | sort -rV)
for root in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${CONDA_PREFIX:-}" /usr/local/cuda /opt/cuda "${versioned[@]}"; do
  try_toolkit "$root"
done

mapfile -t packages < <("$python" -c 'import sys; print(*filter(None, sys.path), sep="\n")' 2>/dev/null)
for folder in "${packages[@]}" build/venv/lib/python3*/site-packages; do try_wheels "$folder/nvidia"; done
exit 1
