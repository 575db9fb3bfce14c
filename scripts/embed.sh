#!/bin/sh
# Prints C that builds files into the program. Each argument is PATH, or NAME=PATH to rename it.
set -eu

echo '#include "embedded.h"'
n=0
for file in "$@"; do
  n=$((n + 1))
  printf '__asm__(".pushsection .rodata\\nstart_%d: .incbin \\"%s\\"\\nend_%d:\\n.popsection");\n' \
    "$n" "${file#*=}" "$n"
  printf 'extern const char start_%d[], end_%d[];\n' "$n" "$n"
done
echo 'const ks_embedded_file ks_embedded_files[] = {'
n=0
for file in "$@"; do
  n=$((n + 1))
  printf '  {"%s", start_%d, end_%d},\n' "${file%%=*}" "$n" "$n"
done
echo '  {0, 0, 0}};'
