#!/usr/bin/env bash
# Runs the linters on all code, and the type checkers on the source. The arguments are the C flags.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
PATH=$PWD/build/venv/bin:$PWD/build/lua-language-server/bin:$PWD/build/biome/bin:$PATH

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

# Lists each line outside the release adapters that names something internal to PyTorch or Triton.
internals() {
  local names='torch\._[a-zA-Z]|\b_inductor|\b_dynamo|triton\.(backends|compiler|errors|knobs|runtime|tools)|import triton'
  names+='|triton_(heuristics|helpers|meta)|inductor_meta|[aA]sync_?[cC]ompile|CachingAutotuner|CompiledFxGraph'
  names+='|JITFunction|ASTSource|\.launchers|kernel_sources|(in|out|ws|sem)_ptr|from triton'
  ! grep -rnE --include='*.py' --include='*.lua' --exclude-dir=releases "$names" scripts/bridge lua recipes
}

mapfile -t c_files < <(find core tests examples scripts -name '*.[ch]' -o -name '*.cu' -o -name '*.[ch]pp')
check clang-format --dry-run --Werror "${c_files[@]}"
check tidy '*.c' "$@"
check tidy '*.cpp' "${@/-std=c11/-std=c++17}"
check luacheck --quiet --no-color lua editor recipes examples tests scripts
check lua-language-server --check . --checklevel Warning --logpath build/luals-log
# What users write sees only the stubs, so that is how the recipes and examples are checked once more.
rm -rf build/as-a-user && mkdir build/as-a-user && cp -r recipes examples build/as-a-user
printf '{"runtime.version": "Lua 5.4", "workspace.library": ["../../editor"], "workspace.checkThirdParty": false}' \
  >build/as-a-user/.luarc.json
check lua-language-server --check build/as-a-user --checklevel Warning --logpath build/luals-log
check biome ci --error-on-warnings --colors=off page
check tsc --noEmit --allowJs --checkJs --strict --target es2022 --lib es2022,dom,dom.iterable --typeRoots page page/*.js page/*.d.ts
check ruff check --quiet core scripts tests examples
check ruff format --check --quiet core scripts tests examples
check mypy --cache-dir build/mypy scripts/bridge scripts/bench scripts/wheel_hook.py core/kernels examples/softmax
check internals
check env PYTHONPATH=scripts PYTHONDONTWRITEBYTECODE=1 lint-imports --no-cache
check mypy --cache-dir build/mypy-flux examples/flux # its bench.py is another
check shellcheck scripts/*.sh tests/releases/*.sh scripts/*.bash .ci/run

if ((${#failed[@]})); then
  echo "lint failed: ${failed[*]}"
  exit 1
fi
