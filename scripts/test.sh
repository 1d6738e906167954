#!/usr/bin/env bash
# Usage: scripts/test.sh [CTEST_ARGS]
# Installs what is missing, builds, and runs the tests. ESCAPADE_CMAKE_OPTIONS holds further options for CMake.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}"
read -ra options <<<"-DESCAPADE_TESTS=ON ${ESCAPADE_CMAKE_OPTIONS:-}"
configure "${options[@]}"
build_targets all

exec ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$cores" "$@"
