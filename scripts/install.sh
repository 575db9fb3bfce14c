#!/usr/bin/env bash
# Lays out an installation, or removes one.
#   install ROOT     copies the program and what goes with it under ROOT
#   link ROOT        lets that copy use the Python packages that the build fetched, if it fetched any
#   uninstall ROOT   removes what was installed, and nothing else
#   dist FILE        packs the same layout as a tarball
#   stage ROOT       lays it out for a wheel, whose installer keeps the list of its files
set -euo pipefail
shopt -s nullglob
here=$(cd "$(dirname "$0")/.." && pwd)
share=share/kscript
manifest=$share/installed.txt

# The libraries that are built into the program, whose licences ask to go with it.
BUILT_IN=(liblua5.4-dev lua-filesystem lua-luv libuv1-dev libjansson-dev libxxhash-dev zlib1g-dev
  lua-argparse libedit-dev libbsd-dev libmd-dev libncurses-dev libsqlite3-dev libjs-chart.js)

# Takes the root, a mode, a file and its place under the root.
put() {
  install -D -m "$2" -- "$3" "$1/$4"
  printf '%s\n' "$4" >>"$1/$manifest"
}

uninstall_from() {
  local root=$1 path paths
  [[ -f $root/$manifest ]] || return 0
  mapfile -t paths <"$root/$manifest"
  for path in "${paths[@]}" "$manifest"; do
    [[ /$path/ == */../* ]] || rm -f -- "$root/$path"
  done
  find "$root/$share" -depth -type d -empty -delete
}

install_into() {
  local root=$1 path package
  mkdir -p -- "$root/$share" || { echo "choose another place, as in: make install PREFIX=~/.local" >&2 && exit 1; }
  uninstall_from "$root" # an earlier version may have had other files
  install -D -m 644 /dev/null "$root/$manifest"
  put "$root" 755 "$here/build/kscript" bin/kscript
  put "$root" 644 "$here/scripts/completion.bash" share/bash-completion/completions/kscript
  for path in "$here"/{README.md,docs/*.{md,png,svg},recipes/*.lua,editor/*.lua,examples/*/*.{lua,cu,cpp,py,json,md}}; do
    put "$root" 644 "$path" "$share/${path#"$here"/}"
  done
  for package in "${BUILT_IN[@]}"; do
    path=/usr/share/doc/$package/copyright
    if [[ -f $path ]]; then
      put "$root" 644 "$path" "$share/licenses/${package%-dev}.txt"
    else
      echo "warning: the licence of $package is not on this machine, so it is left out" >&2
    fi
  done
}

dist() {
  local name
  name=$(basename "$1" .tar.gz)
  staging=$(mktemp -d)
  trap 'rm -rf "$staging"' EXIT
  install_into "$staging/$name"
  tar -czf "$1" -C "$staging" --owner=0 --group=0 --sort=name "$name"
  echo "wrote $1"
}

target=${2:?name a folder}
target=${target/#\~\//$HOME/} # sh leaves a ~ in PREFIX=~/.local as it is
[[ $target == /* ]] || target=$PWD/$target
case $1 in
  install)
    install_into "$target"
    echo "installed $target/bin/kscript"
    ;;
  link)
    [[ -d $here/build/venv ]] || exit 0
    ln -sfn "$here/build/venv" "$target/$share/venv"
    echo "$share/venv" >>"$target/$manifest"
    ;;
  uninstall)
    [[ -f $target/$manifest ]] || { echo "kscript is not installed in $target; set PREFIX" >&2 && exit 1; }
    uninstall_from "$target"
    ;;
  dist) dist "$target" ;;
  stage)
    install_into "$target"
    rm -- "$target/$manifest"
    ;;
esac
