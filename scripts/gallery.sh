#!/usr/bin/env bash
# Usage: scripts/gallery.sh [NAME...]
# Draws renders/NAME.toml to renders/NAME.jpg. With no names it draws every scene there.
set -euo pipefail
root=$(dirname -- "$(dirname -- "$(readlink -f -- "$0")")")

scenes=()
for name in "$@"; do scenes+=("$root/renders/$name.toml"); done
(($# > 0)) || scenes=("$root"/renders/*.toml)

# run.sh builds the program first, when that is needed.
program=${ESCAPADE:-$root/scripts/run.sh}
for scene in "${scenes[@]}"; do
  "$program" render "$scene" --quiet -o "${scene%.toml}.jpg"
  echo "wrote ${scene%.toml}.jpg" >&2
done
