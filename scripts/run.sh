#!/usr/bin/env bash
# Usage: scripts/run.sh [ARGS]
# Installs what is missing, builds, and runs escapade. With no arguments it draws one picture.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

install_packages "${build_packages[@]}"
# shellcheck disable=SC2119
is_configured || configure
build_targets escapade

(($# > 0)) || set -- render --center -0.7453,0.1127 --zoom 615 --max-iter 10000 -o escapade.png
exec "$build/escapade" "$@"
