#!/usr/bin/env bash
# Runs the linters on all code, and the type checkers on the source. The arguments are the C flags.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
PATH=$PWD/build/venv/bin:$PWD/build/luals/bin:$PATH

failed=()
check() {
  echo "== $1"
  "$@" || failed+=("$1")
}

# Runs clang-tidy on every core. The arguments are a pattern for the files, then their flags.
tidy() {
  find core tests -name "$1" -print0 |
    xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- "${@:2}" 2>&1 | grep -v ' generated\.$'
  return "${PIPESTATUS[1]}"
}

mapfile -t c_files < <(find core tests examples -name '*.[ch]' -o -name '*.cu' -o -name '*.cpp')
check clang-format --dry-run --Werror "${c_files[@]}"
check tidy '*.c' "$@"
check tidy '*.cpp' "${@/-std=c11/-std=c++17}"
check luacheck --quiet --no-color lua recipes examples tests scripts
check lua-language-server --check . --checklevel Warning --logpath build/luals-log
check ruff check --quiet core scripts tests examples
check ruff format --check --quiet core scripts tests examples
check mypy --cache-dir build/mypy scripts/bridge scripts/bench core/kernels examples/softmax
check shellcheck scripts/*.sh .ci/run

if ((${#failed[@]})); then
  echo "lint failed: ${failed[*]}"
  exit 1
fi
