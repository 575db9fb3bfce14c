#!/bin/sh
# Sweeps an example. With no GPU, compiles it and replays its recording.
set -eu
example=examples/reduction

run() {
  echo "\$ $*"
  "$@"
}

if build/kscript -e 'return #ks.devices() > 0'; then
  run build/kscript recipes/sweep_configs.lua $example
else
  echo "There is no GPU here, so the example is compiled, and its times come from a recording."
  run build/kscript recipes/sweep_configs.lua $example --compile-only --arch sm_90
  echo
  run build/kscript recipes/sweep_configs.lua $example/recording.json
fi
