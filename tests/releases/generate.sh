#!/usr/bin/env bash
# Writes tests/releases/VERSION: generate.sh VERSION PYTHON. That Python has the whole release, and needs no GPU.
set -euo pipefail
cd "$(dirname "$0")"

minor=${1#2.}
models=(indexing split_scan foreach user tma_host symbolic grids fallback branches)
((minor < 13)) || models+=(grouped batch_invariant)
((minor < 14)) || models+=(strict tma_launcher)
((minor < 16)) || models+=(many_axes)

cache=$(mktemp -d)
trap 'rm -rf "$cache"' EXIT
TORCHINDUCTOR_CACHE_DIR=$cache "$2" run_models.py "$1" --modules "${models[@]}"
