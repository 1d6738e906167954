# shellcheck shell=bash
# What the batch scripts share: finding the program, help, and checking options. Source it.

script=$(readlink -f -- "$0")
program=${ESCAPADE:-$(command -v escapade || echo "${script%/*}/../../build/escapade")}

say() { printf '%s\n' "$*" >&2; }

refuse() {
  say "error: $*"
  exit 2
}

# Prints the comment that opens the script.
show_help() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$script"
  exit 0
}

need_command() { command -v -- "$1" >/dev/null || { say "error: $1: not found; $2" && exit 1; }; }

need_program() {
  need_command "$program" "put escapade on PATH, or set ESCAPADE to its path"
  # Another machine may have another PATH.
  program=$(realpath --no-symlinks -- "$(command -v -- "$program")")
}

# need_value OPTION [VALUE...]
need_value() { [[ ${2---} != -- ]] || refuse "$1: needs a value; see --help"; }

# need_count OPTION VALUE LEAST
need_count() { [[ $2 =~ ^(0|[1-9][0-9]{0,5})$ && $2 -ge $3 ]] || refuse "$1 $2: write a whole number, $3 or more"; }

refuse_option() { refuse "$1: not an option of ${script##*/}; --help lists those, and escapade's arguments go after --"; }

# take_sequence MOVIE SEGMENTS [zoom|animate] ARGUMENT...
# Sets the arrays `for_shards`, which is a command of escapade without --shard, and `for_movie`, which also makes any
# movie. Shards that write frames encode segments only if a folder is named for them, and so need no ffmpeg otherwise.
take_sequence() {
  local movie=$1 segments=$2 usual_segments=$1.segments output=$1 command=zoom argument
  shift 2
  [[ ${1:-} != zoom && ${1:-} != animate ]] || { command=$1 && shift; }
  for argument; do
    case ${argument%%=*} in
      --shard | --check) refuse "$argument: the script adds this itself; leave it out" ;;
      --report) refuse "--report: the shards would overwrite each other's; leave it out" ;;
      -o* | -[qv]o* | --output) usual_segments='' output=$argument ;;
      --segments) output=$argument ;;
    esac
  done
  [[ -n $output ]] || refuse "no output is named; give --movie FILE, or -o FRAMES/%05d.png after --"
  for_shards=("$command" "$@")
  for_movie=("$command" ${movie:+"--output=$movie"} "$@")
  [[ ${movie,,} == *.gif ]] || segments=${segments:-$usual_segments}
  [[ -n $movie && -n $segments ]] || return 0
  for_shards=("$command" "--output=$movie" "--segments=$segments" "$@")
  for_movie=("${for_shards[@]}")
}

# Stops at bad input before any work is handed out. Succeeds if frames or segments are missing.
lacks_frames() {
  local messages status=0
  messages=$("$program" "${for_movie[@]}" --check 2>&1) || status=$?
  ((status <= 1)) || { say "$messages" && exit "$status"; }
  ((status == 1))
}

# Without the check, making the movie would render the missing frames here, where there may be no GPU.
finish_sequence() {
  if ! "$program" "${for_movie[@]}" --check; then
    say "error: a shard has failed, and its messages say why; running this script again renders only what is missing"
    exit 1
  fi
  "$program" "${for_movie[@]}"
}
