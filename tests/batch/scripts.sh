#!/usr/bin/env bash
# Usage: tests/batch/scripts.sh
# Tests the batch scripts that need no daemon. GNU parallel gets only the login ":", which is this machine without ssh.
set -euo pipefail
hash jq parallel ffprobe || { echo "not run: scripts/test.sh installs what it needs" && exit 77; }
# shellcheck source=tests/batch/support.sh
source "$(dirname -- "$(readlink -f -- "$0")")/support.sh"
export ESCAPADE=$root/tests/batch/faulty.sh PARALLEL_HOME=$scratch

echo "A folder's scenes are drawn as render draws them, past one that is bad"
mkdir scenes
echo 'format = 1' >"scenes/$awkward.toml"
echo 'nonsense' >scenes/0-bad.toml
flags=(--size 32x18 --max-iter 100 --quiet)
expect_status 2 "$scripts/render-folder.sh" scenes new/pictures -- "${flags[@]}"
"$REAL_ESCAPADE" render "scenes/$awkward.toml" "${flags[@]}" -o direct.png
cmp direct.png "new/pictures/$awkward.png"
expect pictures "$(ls new/pictures)" "$awkward.png"
expect_status 2 "$scripts/render-folder.sh" new new

sequence=("scenes/$awkward.toml" --center '-0.7453, 0.1127' --zoom 600 --from 1 --frames 6 "${flags[@]}")

echo "A sweep has a row for each order and frame, and quotes its text"
"$REAL_ESCAPADE" zoom "${sequence[@]}" -o alone/%05d.png --report alone.json
"$scripts/sweep-orders.sh" --order linear --order hilbert -- "${sequence[@]}" >sweep.csv
expect header "$(head -n1 sweep.csv)" \
  order,schedule,device,frame,zoom,max_iter,method,iterations,steps_taken,compute_ms,color_ms
for order in linear hilbert; do
  expect "iterations under $order" "$(awk -F, "/^\"$order\",/ { print \$(NF - 3) }" sweep.csv)" \
    "$(jq '.frames[].iterations' alone.json)"
done
expect lines "$(wc -l <sweep.csv)" 13
! grep -e ,, -e ",$" sweep.csv || fail "a field is empty"
printf '\x93NUMPY\x01\x00\x76\x00%-117s\n\x01\x00' "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }" >"=1+1.npy"
expect "a name like a formula" \
  "$("$scripts/sweep-orders.sh" --order =1+1.npy -- "${sequence[@]}" --size 2x1 | sed -n '2s/,.*//p')" "\"'=1+1.npy\""
expect_status 2 "$scripts/sweep-orders.sh" --order no-such-order -- "${sequence[@]}" >bad.csv
[[ ! -s bad.csv ]] || fail "a failed sweep printed rows"

echo "Parallel runs a killed shard again, and gives the frames of one process"
echo kill >killed.1.fault
"$scripts/parallel.sh" --host : --shards 3 --movie "$awkward.mp4" -- "${sequence[@]}" -o killed/%05d.png
expect tries "$(tries killed 0) $(tries killed 1) $(tries killed 2)" "1 2 1"
diff -r --exclude='.*' alone killed || fail "the frames differ"
expect "frames in the movie" "$(frames_in_movie "$awkward.mp4")" 6
[[ ! -e $awkward.mp4.segments ]] || fail "shards that write frames have encoded segments unasked"

echo "Without frames, the shards encode the movie's segments"
ESCAPADE=$REAL_ESCAPADE "$scripts/parallel.sh" --host : --movie pieces.mp4 -- "${sequence[@]}"
expect segments "$(find pieces.mp4.segments -name '*.mp4' | wc -l)" 1
expect "frames in the movie" "$(frames_in_movie pieces.mp4)" 6

echo "Parallel gives up on a shard that always fails, and makes no movie"
echo 1 >broken.0.fault
expect_status 1 "$scripts/parallel.sh" --retries 2 --movie broken.mp4 -- "${sequence[@]}" -o broken/%05d.png
expect tries "$(tries broken 0)" 3
[[ ! -e broken.mp4 ]] || fail "a movie was made without its frames"

echo "Bad input starts no shard"
expect_status 2 "$scripts/parallel.sh" -- "${sequence[@]}" --size 0x0 -o bad/%05d.png
expect_status 2 "$scripts/parallel.sh" --movie bad.txt -- "${sequence[@]}" -o bad/%05d.png
expect_status 2 "$scripts/parallel.sh" --shards 0 -- "${sequence[@]}" -o bad/%05d.png
[[ $("$scripts/parallel.sh" -- "${sequence[@]}" 2>&1) == *"give --movie"* ]] || fail "a missing output is not named"
[[ $("$scripts/parallel.sh" -- --segments s --size 0x0 2>&1) == *"--size"* ]] || fail "segments are not taken as an output"
[[ $("$scripts/slurm.sh" --partition gpu 2>&1) == *"--sbatch"* ]] || fail "an option of sbatch gets no advice"
[[ ! -e bad.0.tries ]] || fail "a shard was started"
[[ ! -e hacked ]] || fail "an argument was run"
echo "Passed"
