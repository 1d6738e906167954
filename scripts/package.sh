#!/usr/bin/env bash
# Usage: scripts/package.sh
# Installs what is missing, builds, and makes build/escapade_VERSION_ARCHITECTURE.deb.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

install_packages "${build_packages[@]}" "${deb_packages[@]}"
# shellcheck disable=SC2119
is_configured || configure
build_targets escapade_generated escapade_library

# The package's folders must be readable by all, whatever the maker's own are.
umask 022
exec cpack --config "$build/CPackConfig.cmake" -B "$build"
