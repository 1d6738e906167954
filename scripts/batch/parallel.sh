#!/usr/bin/env bash
# Usage: parallel.sh [OPTIONS] -- [zoom|animate] ARGUMENTS [-o FRAMES/%05d.png]
# Renders a sequence on a few hosts with GNU parallel, checks it, and joins the movie here.
# The hosts must see this folder and the program under the same paths, and let you in by ssh without a password.
#   --host LOGIN   as for parallel's --sshlogin; repeatable. The default, ":", is this machine, without ssh
#   --shards N     the number of parts; by default one a host. A host renders one at a time
#   --retries N    how often a part that fails is run again, on another host if there is one; 3 by default
#   --movie FILE   the video to make
#   --segments FOLDER  where the shards encode it in segments. The default is FILE.segments, or beside -o to encode it here
set -euo pipefail
# shellcheck source=scripts/batch/common.sh
source "$(dirname -- "$(readlink -f -- "$0")")/common.sh"

hosts=() shards='' retries=3 movie='' segments=''
while (($# > 0)); do
  case $1 in
    --host) need_value "$@" && hosts+=("--sshlogin=$2") && shift ;;
    --shards) need_value "$@" && need_count "$1" "$2" 1 && shards=$2 && shift ;;
    --retries) need_value "$@" && need_count "$1" "$2" 0 && retries=$2 && shift ;;
    --movie) need_value "$@" && movie=$2 && shift ;;
    --segments) need_value "$@" && segments=$2 && shift ;;
    -h | --help) show_help ;;
    --) shift && break ;;
    *) refuse_option "$1" ;;
  esac
  shift
done
((${#hosts[@]} > 0)) || hosts=(--sshlogin=:)
shards=${shards:-${#hosts[@]}}
need_program
take_sequence "$movie" "$segments" "$@"
need_command parallel "install GNU parallel, the package parallel"

# Quotes each word for any POSIX shell.
quoted() {
  local word escaped_quote="'\\''"
  for word; do printf "'%s' " "${word//\'/"$escaped_quote"}"; done
}

# Whole commands go in as parallel's input, because in a command template it would expand a user's {} and {= =}.
commands() {
  for ((shard = 0; shard < shards; ++shard)); do
    printf 'cd %s&& %s\0' "$(quoted "$PWD")" "$(quoted "$program" "${for_shards[@]}" --shard "$shard/$shards")"
  done
}

if lacks_frames; then
  # The frames decide whether the run has failed. Parallel counts the first try among its retries.
  commands | parallel --null --jobs 1 --line-buffer --retries "$((retries + 1))" "${hosts[@]}" || true
fi
finish_sequence
