#!/usr/bin/env bash
# Usage: scripts/cross-check.sh
# Checks the syntax of the program as other systems would build it: without stb.pc, with fmt 11, and with fmt 12 for ARM64.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

# check FMT_VERSION COMPILER [OPTION...] runs the build's own commands with that compiler, and writes no object.
check() {
  local prefix folder=$build/cross/fmt$1
  prefix=$(from_conda "fmt$1" "fmt=$1" 'spdlog>=1.15')
  cmake -S "$root" -B "$folder" -G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DESCAPADE_WERROR=ON \
    -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
  jq --raw-output --arg compiler "${*:2}" \
    '.[] | select(.file | test("(kernel|look|page)_files.cpp$") | not).command | sub("^[^ ]+"; $compiler + " -fsyntax-only")' \
    "$folder/compile_commands.json" | xargs -d '\n' -n1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" sh -c
  say "cross-check: $2 takes the program with $(sed -n 's/^fmt_DIR:PATH=//p' "$folder/CMakeCache.txt")"
}

install_packages "${build_packages[@]}" "${cross_packages[@]}"
export PKG_CONFIG_LIBDIR=$build/cross/pkgconfig
mkdir -p "$PKG_CONFIG_LIBDIR"
find /usr/lib /usr/share -maxdepth 3 -path '*/pkgconfig/*.pc' ! -name stb.pc \
  -exec ln -sf -t "$PKG_CONFIG_LIBDIR" {} +
check 11 g++
# The libraries' headers are this machine's, which serves for their declarations.
check 12 aarch64-linux-gnu-g++ -Wno-psabi -idirafter /usr/include -idirafter "/usr/include/$(g++ -print-multiarch)"
