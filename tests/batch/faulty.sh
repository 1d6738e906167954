#!/usr/bin/env bash
# Stands in for escapade, whose shards it counts and spoils as the file CASE.SHARD.fault says:
#   kill       SIGKILL for the program on its first try, once it has written a frame
#   kill-all   the same, and for the rest of its process group
#   hang       no progress on the first try
#   a number   that exit status, every time
# CASE is the folder of the frames. The shard is the last argument, after -o and its pattern.
set -euo pipefail
[[ ${*: -2:1} == --shard ]] || exec "$REAL_ESCAPADE" "$@"
shard=${*: -1} pattern=${*: -3:1}
shard=${shard%/*} folder=${pattern%/*}
echo "${SLURM_JOB_GPUS:-$HOSTNAME}" >>"$folder.$shard.tries"

fault=$(cat "$folder.$shard.fault" 2>/dev/null || true)
case $fault in
  '') exec "$REAL_ESCAPADE" "$@" ;;
  [0-9]*) exit "$fault" ;;
esac
rm "$folder.$shard.fault"
[[ $fault != hang ]] || exec sleep 600
"$REAL_ESCAPADE" "$@" &
# With reuse off, a shard starts with the frame or the segment that has its number. The tests' segments have 8 frames.
[[ $* == *--segments=* ]] && first=$((8 * shard)) || first=$shard
until [[ -e $folder/$(printf %05d "$first").png ]] || ! kill -0 $!; do sleep 0.01; done
kill -KILL $!
wait $! || true
ls "$folder" >"$folder.$shard.left"
[[ $fault == kill ]] || kill -KILL 0
kill -KILL $$
