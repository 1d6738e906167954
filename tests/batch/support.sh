# shellcheck shell=bash
# What the tests of the batch scripts share. Source it; it moves into a scratch folder with an awkward name.

root=$(readlink -f -- "$(dirname -- "${BASH_SOURCE[0]}")/../..")
export REAL_ESCAPADE
REAL_ESCAPADE=$(readlink -f -- "${ESCAPADE:-$root/build/escapade}")
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
mkdir "$scratch/it's a {folder}"
cd "$scratch/it's a {folder}" || exit

# Shells, sbatch and parallel would each take some of this for syntax.
# shellcheck disable=SC2016,SC2034
{
  scripts=$root/scripts/batch
  awkward='a "b" '\''c'\'' $(touch hacked) {} {=1=} ;'
}

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect WHAT ACTUAL EXPECTED
expect() { [[ $2 == "$3" ]] || fail "$1: got '$2', not '$3'"; }

# expect_status STATUS COMMAND...
expect_status() {
  local status=0
  "${@:2}" || status=$?
  expect "status of ${*:2}" "$status" "$1"
}

frames_in_movie() { ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 "file:$1"; }

# How often faulty.sh was asked for a shard: tries CASE SHARD.
tries() { wc -l <"$1.$2.tries"; }
