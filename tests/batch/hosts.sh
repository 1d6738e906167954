#!/usr/bin/env bash
# Usage: tests/batch/hosts.sh
# Runs scripts/batch/parallel.sh over ssh to two test hosts. Each is an sshd in a network namespace of its own, linked
# only to the test's namespace, and ends with the test. It needs root.
set -euo pipefail
self=$(readlink -f -- "$0")
PATH=$PATH:/usr/sbin

if [[ ${1:-} != --inside || $$ != 1 ]]; then
  isolated=(unshare --net --mount --pid --mount-proc --fork --kill-child)
  hash sshd ssh ssh-keygen ip parallel ffprobe || { echo "not run: .ci/run installs what it needs" && exit 77; }
  "${isolated[@]}" ip link add name one type veth peer name other 2>/dev/null ||
    { echo "not run: it needs root, and the right to make namespaces and links" && exit 77; }
  exec "${isolated[@]}" "$self" --inside
fi

# shellcheck source=tests/batch/support.sh
source "${self%/*}/support.sh"
export ESCAPADE=$root/tests/batch/faulty.sh PARALLEL_HOME=$scratch

# sshd and ip keep files under /run, which is private to this test's mount namespace.
mount -t tmpfs tmpfs /run
mkdir /run/sshd
ssh-keygen -q -t ed25519 -N '' -f "$scratch/key"
cat >"$scratch/sshd_config" <<END
HostKey $scratch/key
AuthorizedKeysFile $scratch/key.pub
StrictModes no
PasswordAuthentication no
PidFile none
SetEnv "REAL_ESCAPADE=$REAL_ESCAPADE" "XDG_CACHE_HOME=${XDG_CACHE_HOME:-$scratch/cache}"
END
echo "* $(<"$scratch/key.pub")" >"$scratch/known_hosts"
cat >"$scratch/ssh_config" <<END
IdentityFile $scratch/key
UserKnownHostsFile $scratch/known_hosts
BatchMode yes
ConnectionAttempts 20
END

hosts=()
for number in 1 2; do
  host=host$number
  ip netns add $host
  ip link add $host type veth peer name eth0 netns $host
  ip address add 10.0.$number.1/24 dev $host
  ip link set $host up
  ip -netns $host address add 10.0.$number.2/24 dev eth0
  ip -netns $host link set eth0 up
  # shellcheck disable=SC2016
  ip netns exec $host unshare --uts sh -c 'hostname "$0" && exec "$@"' $host "$(command -v sshd)" -D -f "$scratch/sshd_config" &
  hosts+=(--host "ssh -F $scratch/ssh_config 10.0.$number.2")
done

"$REAL_ESCAPADE" info --julia -0.8,0.16 >"$awkward.toml"
"$REAL_ESCAPADE" info --julia -0.4,0.6 --rotate 40 >other.toml
sequence=(animate "$awkward.toml" other.toml --frames 40 --fps 4 --size 64x36 --max-iter 300 --batch 2 --quiet)
"$REAL_ESCAPADE" "${sequence[@]}" -o alone/%05d.png -o alone.mp4 --segments alone.segments

echo "Two hosts share an animation, run a killed shard again, and give the frames and the movie of one process"
echo kill >shared.1.fault
"$scripts/parallel.sh" "${hosts[@]}" --shards 4 --movie "$awkward.mp4" --segments "$awkward.segments" -- "${sequence[@]}" -o shared/%05d.png
expect tries "$(tries shared 0) $(tries shared 1) $(tries shared 2) $(tries shared 3)" "1 2 1 1"
expect hosts "$(sort -u shared.*.tries | xargs)" "host1 host2"
diff -r --exclude='.*' alone shared || fail "the frames differ"
cmp alone.mp4 "$awkward.mp4" || fail "the movies differ"
expect "frames in the movie" "$(frames_in_movie "$awkward.mp4")" 40
[[ ! -e hacked ]] || fail "an argument was run"
echo "Passed"
