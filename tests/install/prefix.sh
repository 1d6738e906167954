#!/usr/bin/env bash
# Usage: tests/install/prefix.sh BUILD_FOLDER
# Installs a finished build under a temporary prefix, moves that, and uses each thing in it.
set -euo pipefail
build=$(readlink -f -- "$1")
# shellcheck source=tests/batch/support.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../batch/support.sh"
mkdir "$scratch/work"
cd "$scratch/work"

# Naming the one component spares the install_manifest.txt of a real installation.
DESTDIR=$scratch/stage cmake --install "$build" --component Unspecified --prefix /opt/first >/dev/null
prefix=$scratch/moved
mv "$scratch/stage/opt/first" "$prefix"
export PATH=$prefix/bin:$PATH
unset ESCAPADE

the_example_draws_what_the_program_draws() {
  expect "headers" "$(find "$prefix/include" -type f -printf %P)" escapade/escapade.hpp
  # A library under a sanitizer needs one in its program too.
  local sanitizers
  sanitizers=$(grep -om1 -- '-fsanitize=[a-z,]*' "$build/compile_commands.json" || true)
  cmake -S "$prefix/share/doc/escapade/examples" -B example -G Ninja -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_EXE_LINKER_FLAGS="$sanitizers" >/dev/null
  cmake --build example
  example/valley >valley.ppm
  escapade render -q --center -0.7453,0.1127 --zoom 615 --size 320x180 -o valley.png
  ffmpeg -v error -i valley.png -f image2pipe -c:v ppm - | cmp - valley.ppm
}

the_scenes_and_scripts_work() {
  escapade info "$prefix/share/doc/escapade/docs/../renders/seahorse.toml" >scene.toml
  mkdir scenes
  escapade info valley.png >scenes/one.toml
  "$prefix/share/escapade/batch/render-folder.sh" scenes pictures
  pngcheck -q pictures/one.png
}

the_man_page_is_clean_and_has_every_flag() {
  local page command flag
  LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings=w -M "$prefix/share/man" escapade >page.txt 2>warnings.txt
  expect "man's warnings" "$(<warnings.txt)" ""
  page=$(<page.txt)
  [[ $page == *"$(escapade --version)"* && $page == *"N² square"* ]] || fail "the man page lacks its version or N²"
  for command in render compare zoom find info devices; do
    for flag in $(escapade "$command" --help | sed -nE 's/^  (-.,)?(--[a-z-]+).*/\2/p'); do
      [[ $page =~ $flag([^a-z-]|$) ]] || fail "the man page lacks $flag"
    done
  done
}

# What is typed before Tab, and the last word afterwards.
completions=(
  'ren' render
  'render --max-i' --max-iter
  'zoom --sec' --seconds
  'render --sec' --sec
  'render --order hil' hilbert
  'render --order=hil' --order=hilbert
  'render --order pla' 'plain file.npy'
  'render --palette aur' aurora
  'render --formula tri' tricorn
  'render --depth 1' 16
  'render --zoom pla' pla
  'render --quiet pla' 'plain file.npy'
  'render -o pla' 'plain file.npy'
  'info pla' 'plain file.npy'
  'zoom --strips p' pictures
  'compare --order linear,shu' 'linear,shuffled'
  'compare --order=linear,shu' '--order=linear,shuffled'
  'completions fi' fish
)

# press_tab SHELL_COMMAND SETUP. Types each line into the shell on a terminal, and prints the words that it ends with.
press_tab() {
  local k
  {
    # shellcheck disable=SC2016
    printf '%s\n' "$2" 'escapade() { printf "%s\n" "${@: -1}" >>words.txt; }'
    for ((k = 0; k < ${#completions[@]}; k += 2)); do printf 'escapade %s\t\n' "${completions[k]}"; done
    echo exit
  } | HOME=$scratch TERM=dumb INPUTRC=/dev/null timeout 120 script -qec "$1" /dev/null >terminal.txt
  cat words.txt
  rm words.txt
}

in_bash() { press_tab "bash --norc -i" "source $prefix/share/bash-completion/completions/escapade"; }
in_zsh() { press_tab "zsh -f -i" "fpath+=($prefix/share/zsh/site-functions); autoload compinit; compinit -uD"; }

in_fish() {
  local k
  # shellcheck disable=SC2016
  for ((k = 0; k < ${#completions[@]}; k += 2)); do echo "${completions[k]}"; done |
    HOME=$scratch fish --no-config -c 'source $argv[1]
      while read line
        set -l last (string split " " -- $line)[-1]
        # Fish goes on to loose matches when no word starts as typed.
        set -l offers (complete -C "escapade $line" | string replace -r "\t.*" "" | string match -- "$last*")
        set -q offers[1]; or set offers $last
        echo $offers
      end' "$prefix/share/fish/vendor_completions.d/escapade.fish"
}

each_shell_completes() {
  local shell k words
  touch 'plain file.npy'
  for shell in bash zsh fish; do
    mapfile -t words < <("in_$shell")
    for ((k = 0; k < ${#completions[@]}; k += 2)); do
      local word=${words[k / 2]:-}
      expect "$shell: ${completions[k]}" "${word%/}" "${completions[k + 1]}"
    done
  done
  expect_status 2 escapade completions csh
  expect_status 2 escapade completions
}

the_example_draws_what_the_program_draws
the_scenes_and_scripts_work
the_man_page_is_clean_and_has_every_flag
each_shell_completes
