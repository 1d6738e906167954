#!/usr/bin/env bash
# Usage: scripts/test.sh [CTEST_ARGS]
# Installs what is missing, builds, and runs the tests. ESCAPADE_CMAKE_OPTIONS holds further options for CMake.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

prepare() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  local options newer_pocl python
  read -ra options <<<"-DESCAPADE_TESTS=ON ${ESCAPADE_CMAKE_OPTIONS:-}"
  # Debian 12's PoCL has no cl_khr_subgroups, so the kernels' form for them is tested on a newer one.
  newer_pocl=$(from_conda newer-pocl 'pocl-cpu>=5')
  python=$(python_with_packages)
  configure -DESCAPADE_PYTHON="${python:+ON}" -DPython_EXECUTABLE="$python" \
    -DESCAPADE_SUB_GROUP_DRIVERS="${newer_pocl:+$newer_pocl/etc/OpenCL/vendors}" \
    -DESCAPADE_INTEL_RUNTIME="$(from_conda intel-runtime intel-opencl-rt)" \
    -DESCAPADE_NEWER_FFMPEG="$(from_conda newer-ffmpeg 'ffmpeg>=7.1')" "${options[@]}"
}

timed "install and configure" prepare
timed build build_targets all
timed test ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$cores" "$@"
