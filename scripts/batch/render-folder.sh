#!/usr/bin/env bash
# Usage: render-folder.sh [--format png|jpg|npy] SCENES PICTURES [-- RENDER_FLAGS]
# Draws each SCENES/NAME.toml to PICTURES/NAME.png. A scene that fails does not stop the rest, but sets the exit code.
set -euo pipefail
# shellcheck source=scripts/batch/common.sh
source "$(dirname -- "$(readlink -f -- "$0")")/common.sh"

format=png folders=()
while (($# > 0)); do
  case $1 in
    --format) need_value "$@" && format=$2 && shift ;;
    -h | --help) show_help ;;
    --) shift && break ;;
    -*) refuse_option "$1" ;;
    *) folders+=("$1") ;;
  esac
  shift
done
((${#folders[@]} == 2)) || refuse "name a folder of scenes and a folder for the pictures; see --help"
need_program

shopt -s nullglob nocaseglob
scenes=("${folders[0]}"/*.toml)
((${#scenes[@]} > 0)) || refuse "${folders[0]}: not a folder with .toml files"
mkdir -p -- "${folders[1]}" || exit 2

worst=0 failed=()
for scene in "${scenes[@]}"; do
  name=${scene##*/}
  picture=${folders[1]}/${name%.*}.$format
  if "$program" render "$scene" --quiet "$@" -o "$picture"; then
    say "wrote $picture"
  else
    worst=$(($? > worst ? $? : worst))
    failed+=("$name")
  fi
done
((worst == 0)) || say "error: ${#failed[@]} of ${#scenes[@]} scenes failed: ${failed[*]}"
exit "$worst"
