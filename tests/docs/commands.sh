#!/usr/bin/env bash
# Usage: tests/docs/commands.sh [PAGE.md...]
# Runs the commands in the `sh` blocks of the README and the docs, on tiny pictures. Each page starts in a folder of its
# own, which holds inputs/ and the gallery's files that the page names. A command that cannot run here is listed.
set -euo pipefail
here=$(dirname -- "$(readlink -f -- "$0")")
root=$(readlink -f -- "$here/../..")
hash jq ffmpeg || { echo "not run: scripts/test.sh installs what it needs" && exit 77; }

REAL_ESCAPADE=$(readlink -f -- "${ESCAPADE:-$root/build/escapade}")
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
mkdir "$scratch/bin"
ln -s "$here/tiny.sh" "$scratch/bin/escapade"
export REAL_ESCAPADE WIDTH=32 HEIGHT=18 ESCAPADE=$scratch/bin/escapade PATH=$scratch/bin:$PATH

# One command a line, with continued lines joined.
commands_in() {
  awk '/^ *```/ { inside = /```sh$/; next }
       inside && sub(/\\$/, "") { begun = begun $0; next }
       inside && !/^ *(#|$)/ { $0 = begun $0; begun = ""; sub(/^ +/, ""); print }' "$1"
}

# Prints why a command cannot run here, or nothing.
obstacle() {
  local outside='(^|[ |])sudo |[ >=][/~]|\$'
  [[ $1 != *"escapade explore"* ]] || { echo "it serves until it is interrupted" && return; }
  case ${1%% *} in
    scripts/batch/slurm.sh | scripts/batch/parallel.sh) echo "it needs a cluster" ;;
    escapade | build/escapade | scripts/batch/*) [[ ! ${1%% #*} =~ $outside ]] || echo "it reaches outside its folder" ;;
    *) echo "it starts another program" ;;
  esac
}

# The pixels from last to first, as a NumPy array.
reversed_order() {
  local pixel
  printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<u2', 'fortran_order': False, 'shape': ($((WIDTH * HEIGHT)),), }"
  for ((pixel = WIDTH * HEIGHT - 1; pixel >= 0; pixel--)); do
    printf '\\x%02x\\x%02x' $((pixel % 256)) $((pixel / 256))
  done | xargs -0 printf
}

# enter_folder_for PAGE
enter_folder_for() {
  cd "$(mktemp -d -p "$scratch")"
  cp "$here"/inputs/* .
  reversed_order >mine.npy
  ffmpeg -nostdin -loglevel error -f lavfi -i sine=d=0.1 song.wav
  mkdir build renders
  ln -s "$ESCAPADE" build/escapade
  ln -s "$root/scripts" scripts
  commands_in "$1" | sed 's/ /\n/g' | sed -n '/^renders\/./p' | while read -r file; do cp "$root/$file" renders; done
}

# Succeeds if the command has written each file that it names as an output. A pattern stands for its folder, and a
# shard may have nothing to write.
has_written_outputs() {
  local output outputs
  mapfile -t outputs < <(grep -v -e --shard <<<"${1%% #*}" | grep -oP '(?: -o| --plot| --report| --export-\w+| >) \K[^ ]+')
  for output in "${outputs[@]}"; do
    [[ $output != *%* ]] || output=$(find "${output%/*}" -type f -name '[0-9]*' -print -quit)
    [[ $output == - || -s $output ]] || { echo "it wrote no ${output:-frame}" && return 1; }
  done
}

ran=0 skipped=0 failed=0
# run_page PAGE
run_page() {
  local command reason start
  enter_folder_for "$1"
  while IFS= read -r command; do
    reason=$(obstacle "$command") start=$SECONDS
    if [[ -n $reason ]]; then
      echo "  skipped, as $reason: $command"
      ((++skipped))
    elif bash -o pipefail -c "$command" </dev/null >"$scratch/log" 2>&1 &&
      has_written_outputs "$command" >"$scratch/log"; then
      echo "  ran in $((SECONDS - start)) s: $command"
      ((++ran))
    else
      echo "  FAILED: $command"
      cat "$scratch/log"
      ((++failed))
    fi
  done < <(commands_in "$1")
}

(($# > 0)) || set -- "$root/README.md" "$root"/docs/*.md
mapfile -t pages < <(realpath -e -- "$@")
for page in "${pages[@]}"; do
  echo "${page#"$root"/}"
  run_page "$page"
done
echo "$ran ran, $skipped skipped, $failed failed"
((failed == 0 && ran > 0))
