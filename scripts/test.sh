#!/usr/bin/env bash
# Usage: scripts/test.sh [CTEST_ARGS]
# Installs what is missing, builds, and runs the tests. ESCAPADE_CMAKE_OPTIONS holds further options for CMake.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

# Debian 12's PoCL has no cl_khr_subgroups, so the kernels' form for it is tested on a newer one. Prints the folder of
# its .icd file, or nothing.
sub_group_drivers() {
  local pocl=$build/newer-pocl
  if [[ ! -e $pocl/installed ]] && has_command micromamba; then
    say "Installing a PoCL with sub-groups in $pocl"
    micromamba create --yes --quiet --prefix "$pocl" --channel conda-forge 'pocl-cpu>=5' </dev/null >&2 &&
      touch "$pocl/installed"
  fi
  if [[ -e $pocl/installed ]]; then
    echo "$pocl/etc/OpenCL/vendors"
  else
    say "Skipping the test order_sub_groups: it needs micromamba, to install a newer PoCL from conda-forge."
  fi
}

install_packages "${build_packages[@]}" "${test_packages[@]}"
read -ra options <<<"-DESCAPADE_TESTS=ON ${ESCAPADE_CMAKE_OPTIONS:-}"
configure -DESCAPADE_SUB_GROUP_DRIVERS="$(sub_group_drivers)" "${options[@]}"
build_targets all

exec ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$cores" "$@"
