#!/usr/bin/env bash
# Usage: tests/batch/slurm.sh [--if-installed]
# Runs scripts/batch/slurm.sh on a real Slurm of one node, and kills tasks midway. It needs root, and installs what is
# missing. The daemons live in namespaces of their own: they have no network but loopback, and end with the test.
set -euo pipefail
self=$(readlink -f -- "$0")
PATH=$PATH:/usr/sbin

if [[ ${1:-} != --inside || $$ != 1 ]]; then
  isolated=(unshare --net --uts --pid --mount-proc --fork --kill-child)
  "${isolated[@]}" true 2>/dev/null || { echo "not run: it needs root, and the right to make namespaces" && exit 77; }
  if [[ ${1:-} == --if-installed ]]; then
    hash slurmctld slurmd sbatch munged ip ffprobe || { echo "not run: $self installs what it needs" && exit 77; }
  else
    # shellcheck source=scripts/setup.sh
    source "${self%/*}/../../scripts/setup.sh"
    install_packages "${slurm_packages[@]}" ffmpeg
    [[ -n ${ESCAPADE:-} ]] || "$root/scripts/run.sh" --version
  fi
  exec "${isolated[@]}" "$self" --inside
fi

# shellcheck source=tests/batch/support.sh
source "${self%/*}/support.sh"
unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}"
cluster=$scratch/cluster
export SLURM_CONF=$cluster/slurm.conf

clean_up() {
  local status=$?
  ((status == 0)) || tail -n 20 "$cluster"/*.log ./*-logs/*.log >&2 || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf -- "$scratch"
}

# wait_until COMMAND...
wait_until() {
  local deadline=$((SECONDS + 240))
  until "$@"; do
    ((SECONDS < deadline)) || fail "waited in vain for: $*"
    sleep 0.3
  done
}
node_is_idle() { [[ $(sinfo -h -o %T 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue -h) ]]; }
state_of() { squeue -h -t all -j "$1" -o %T; }

# The GPUs are stand-ins: Slurm hands them out and binds them, and the program takes whatever device it finds.
write_configuration() {
  cat >"$cluster/gres.conf" <<END
Name=gpu File=/dev/null
Name=gpu File=/dev/zero
Name=gpu File=/dev/full
END
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket,cred_expire=5
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 Gres=gpu:3
PartitionName=all Nodes=localhost Default=YES
END
}

start_cluster() {
  hostname localhost
  ip link set lo up
  # The resolver gives no IPv4 address to a host whose only one is 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
  mkdir -p "$cluster"/{state,spool}
  write_configuration
  mungekey --create --keyfile="$cluster/munge.key"
  munged --foreground --force --key-file="$cluster/munge.key" --socket="$cluster/munge.socket" \
    --pid-file="$cluster/munged.pid" --seed-file="$cluster/munged.seed" &>"$cluster/munged.log" &
  daemons+=($!)
  wait_until test -S "$cluster/munge.socket"
  slurmctld -D &>"$cluster/slurmctld.log" &
  daemons+=($!)
  slurmd -D &>"$cluster/slurmd.log" &
  daemons+=($!)
  wait_until node_is_idle
}

daemons=()
trap clean_up EXIT
start_cluster

echo 'format = 1' >"$awkward.toml"
sequence=("$awkward.toml" --center '-0.7453, 0.1127' --zoom 600 --from 1 --frames 240 --size 160x90 --max-iter 2000
  --fps 4 --batch 1 --quiet)
"$REAL_ESCAPADE" zoom "${sequence[@]}" -o alone/%05d.png -o alone.mp4 --segments alone.segments

# submit CASE OPTION...
submit() {
  ESCAPADE=$root/tests/batch/faulty.sh "$scripts/slurm.sh" --logs "$1-logs" "${@:2}" \
    -- "${sequence[@]}" -o "$1/%05d.png"
}

echo kill >killed.1.fault
echo kill-all >killed.2.fault
submit killed --shards 3 --movie "$awkward.mp4" --segments "$awkward.segments"
echo 1 >broken.0.fault
echo 2 >broken.1.fault
read -r _ last < <(submit broken --shards 2 --retries 1 --movie broken.mp4)

# Slurm's warning of the time limit, what it does to a job that it preempts, and a user's cancelling.
echo hang | tee stopped.{0,1,2}.fault >/dev/null
read -r array _ < <(submit stopped --shards 3)
wait_until test ! -e stopped.0.fault -a ! -e stopped.1.fault -a ! -e stopped.2.fault
scancel --batch --signal=USR1 "${array}_0"
scontrol requeue "${array}_1"
scancel "${array}_2"
wait_until queue_is_empty

echo "Killed tasks are run again, and give the frames of one process"
expect "task 1's first and last frames when killed" "$(grep -e 00008 -e 00231 killed.1.left)" 00008.png
expect "task 2's first and last frames when killed" "$(grep -e 00016 -e 00239 killed.2.left)" 00016.png
expect tries "$(tries killed 0) $(tries killed 1) $(tries killed 2)" "1 2 2"
grep -q 'status 137; requeueing' killed-logs/*_1.log || fail "task 1 was not requeued"
expect "tries with one GPU" "$(cat killed.*.tries | grep -cx '[0-2]')" 5
diff -r --exclude='.*' alone killed || fail "the frames differ"
expect "frames in the movie" "$(frames_in_movie "$awkward.mp4")" 240
cmp alone.mp4 "$awkward.mp4" || fail "the movies differ"
[[ ! -e hacked ]] || fail "an argument was run"

echo "A failing task is run a bounded number of times, bad input once, and no movie is made"
expect tries "$(tries broken 0) $(tries broken 1)" "2 1"
expect "the last job" "$(state_of "$last")" FAILED
[[ ! -e broken.mp4 ]] || fail "a movie was made without its frames"

echo "A task that is out of time or preempted is run again, and a cancelled one is not"
expect tries "$(tries stopped 0) $(tries stopped 1) $(tries stopped 2)" "2 2 1"

echo "Bad input submits nothing"
expect_status 2 "$scripts/slurm.sh" -- "${sequence[@]}" --size 0x0 -o bad/%05d.png
queue_is_empty || fail "a job was submitted"
echo "Passed"
