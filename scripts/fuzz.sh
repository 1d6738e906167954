#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS] [TARGET...]
# Runs libFuzzer under ASan and UBSan on the given readers, or on all, for SECONDS each (60), one to a core.
# ESCAPADE_FUZZER names a fuzzer that is already built. Corpora, logs and findings are kept in ESCAPADE_FUZZ_FOLDER
# (build-fuzz), and files put in corpus/TARGET there are further seeds.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

build=$root/build-fuzz
folder=${ESCAPADE_FUZZ_FOLDER:-$build}
fuzzer=${ESCAPADE_FUZZER:-$build/escapade-fuzz}
seconds=60
if [[ ${1:-} =~ ^[0-9]+$ ]]; then
  seconds=$((10#$1))
  shift
fi
((seconds > 0)) || { say "error: give at least 1 second" && exit 2; }

if [[ -z ${ESCAPADE_FUZZER:-} ]]; then
  install_packages "${build_packages[@]}" "${fuzz_packages[@]}"
  configure -DESCAPADE_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++-16
  build_targets escapade-fuzz
fi

known=$(env -u ESCAPADE_FUZZ_TARGET "$fuzzer")
targets=("$@")
(($# > 0)) || mapfile -t targets <<<"$known"
for target in "${targets[@]}"; do
  grep -qxF -- "$target" <<<"$known" || { say "error: $target: no such target; choose from ${known//$'\n'/ }" && exit 2; }
done

# seed TARGET CORPUS
seed() {
  local files=("$root/tests/fuzz/seeds/$1"/*)
  case $1 in
    scene) files=("$root"/{renders,looks}/*.toml "$root"/tests/scene/fixtures/*.toml) ;;
    png) files+=("$root"/tests/scene/fixtures/*.png) ;;
    text) files=("$root"/tests/fuzz/seeds/{kfp,map,ggr,gpl,ugr,levels,par}/*) ;;
    strip) files=("$root"/tests/sequence/kept/*) ;;
  esac
  cp --parents -- "${files[@]}" "$2"
}

fuzz() {
  local corpus=$folder/corpus/$1 log=$folder/logs/$1.log
  mkdir -p "$corpus"
  seed "$1" "$corpus"
  if ESCAPADE_FUZZ_TARGET=$1 TMPDIR=$scratch UBSAN_OPTIONS=print_stacktrace=1 "$fuzzer" "$corpus" \
    -max_total_time="$seconds" -timeout=25 -max_len=16384 -dict="$root/tests/fuzz/words.dict" \
    -artifact_prefix="$folder/findings/$1-" >"$log" 2>&1; then
    say "$1: $(grep '^Done ' "$log")"
    touch "$scratch/passed-$1"
  else
    say "$1: FAILED; see $log"
  fi
}

mkdir -p "$folder/logs" "$folder/findings"
# Each input passes through a file, which is far quicker in memory.
scratch=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
for target in "${targets[@]}"; do
  while (($(jobs -pr | wc -l) >= ${CMAKE_BUILD_PARALLEL_LEVEL:-$cores})); do wait -n || true; done
  fuzz "$target" &
done
wait
for target in "${targets[@]}"; do [[ -e $scratch/passed-$target ]] || exit 1; done
