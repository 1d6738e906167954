#!/usr/bin/env bash
# Usage: slurm.sh [OPTIONS] -- [zoom|animate] ARGUMENTS [-o FRAMES/%05d.png]
# Submits a sequence as a job array with one GPU a task, and a last job that checks it and joins the movie.
# Prints the jobs' ids. The nodes must see this folder, these scripts and the program under the same paths.
#   --shards N       the number of tasks; 8 by default
#   --retries N      how often a task that is killed, preempted or out of time is run again; 5 by default
#   --movie FILE     the video to make
#   --segments FOLDER  where the tasks encode it in segments. The default is FILE.segments, or beside -o to encode it last
#   --logs FOLDER    where the jobs write their messages; slurm-logs by default
#   --sbatch OPTION  for every job, as in --sbatch --account=art; repeatable, as are the next two
#   --tasks OPTION   for the array alone, as in --tasks --partition=gpu or --tasks --gres=gpu:h200:1
#   --last OPTION    for the last job alone, as in --last --cpus-per-task=32
set -euo pipefail
# shellcheck source=scripts/batch/common.sh
source "$(dirname -- "$(readlink -f -- "$0")")/common.sh"

shards=8 retries=5 movie='' segments='' logs=slurm-logs task_options=() last_options=() options=()
while (($# > 0)); do
  case $1 in
    --shards) need_value "$@" && need_count "$1" "$2" 1 && shards=$2 ;;
    --retries) need_value "$@" && need_count "$1" "$2" 0 && retries=$2 ;;
    --movie) need_value "$@" && movie=$2 ;;
    --segments) need_value "$@" && segments=$2 ;;
    --logs) need_value "$@" && logs=$2 ;;
    --sbatch) need_value "$@" && task_options+=("$2") && last_options+=("$2") ;;
    --tasks) need_value "$@" && task_options+=("$2") ;;
    --last) need_value "$@" && last_options+=("$2") ;;
    -h | --help) show_help ;;
    --) shift && break ;;
    --partition* | --account* | --time* | --gres* | --cpus-per-task* | --mem*)
      refuse "$1: that is an option of sbatch; pass it as in --sbatch --partition=gpu, or through --tasks or --last"
      ;;
    *) refuse_option "$1" ;;
  esac
  options+=("$1" "$2")
  shift 2
done
sequence=("$@")
need_program
take_sequence "$movie" "$segments" "$@"
need_command sbatch "run this on a login node of a Slurm cluster"

# submit ROLE SBATCH_OPTION... Prints the job's id. Slurm runs a copy of its script, so that only calls this one.
submit() {
  local role=$1
  shift
  # shellcheck disable=SC2016
  sbatch --parsable --requeue --open-mode=append --job-name="escapade-${role%% *}" "$@" /dev/stdin \
    ESCAPADE="$program" ESCAPADE_SLURM_ROLE="$role" bash "$script" "${options[@]}" --retries "$retries" \
    -- "${sequence[@]}" <<<$'#!/bin/sh\nexec env "$@"' | cut -d';' -f1
}

# submit_jobs [TASKS], a list or range of shards.
submit_jobs() {
  local array='' last
  mkdir -p -- "$logs" || exit 2
  if (($# > 0)); then
    array=$(submit task --array="$1" --gres=gpu:1 --signal=B:USR1@30 --output="${logs//%/%%}/%A_%a.log" \
      "${task_options[@]}")
  fi
  # After any end, so that a failure is reported and no job waits for ever.
  last=$(submit "last $array" ${array:+"--dependency=afterany:$array"} --output="${logs//%/%%}/%j.log" \
    "${last_options[@]}") || { [[ -z $array ]] || scancel "$array"; exit 1; }
  echo "${array:+$array }$last"
}

# Slurm requeues a task that is preempted or loses its node. One that fails or runs out of time must ask.
run_task() {
  local task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID restarts=${SLURM_RESTART_COUNT:-0} status=0
  mark=$logs/$task.running
  trap 'rm -f -- "$mark"' EXIT
  ((restarts <= retries)) || { say "error: task $task: giving up after $restarts tries" && exit 1; }
  touch -- "$mark"
  say "task $task: try $((restarts + 1)) on $HOSTNAME, GPU ${SLURM_JOB_GPUS:-none}"
  "$program" "${for_shards[@]}" --shard "$SLURM_ARRAY_TASK_ID/$shards" &
  trap 'kill $! || true' USR1
  wait $! || status=$?
  # Bad input stays bad, and a cancelled task stays cancelled.
  if ((status != 0 && status != 2 && restarts < retries)) && [[ $(squeue -h -j "$task" -o %T) == RUNNING ]]; then
    say "task $task: ended with status $status; requeueing"
    scontrol requeue "$task"
  fi
  exit "$status"
}

# A task whose shell is killed too cannot ask to be requeued, but it leaves its mark.
run_last() {
  local mark killed=()
  for mark in "$logs/$1"_*.running; do
    [[ -e $mark ]] || continue
    rm -- "$mark"
    mark=${mark##*_}
    killed+=("${mark%.running}")
  done
  if ((${#killed[@]} > 0 && retries-- > 0)); then
    say "submitting the killed tasks again: ${killed[*]}"
    submit_jobs "$(IFS=, && echo "${killed[*]}")"
  else
    finish_sequence
  fi
}

case ${ESCAPADE_SLURM_ROLE:-} in
  task) run_task ;;
  last*) run_last "${ESCAPADE_SLURM_ROLE#last }" ;;
  *) if lacks_frames; then submit_jobs "0-$((shards - 1))"; else submit_jobs; fi ;;
esac
