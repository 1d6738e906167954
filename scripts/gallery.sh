#!/usr/bin/env bash
# Usage: scripts/gallery.sh [NAME...]
# Draws renders/NAME.toml to renders/NAME.jpg. With no names it draws every scene there, the movie and the two sheets.
set -euo pipefail
root=$(dirname -- "$(dirname -- "$(readlink -f -- "$0")")")

scenes=()
for name in "$@"; do scenes+=("$root/renders/$name.toml"); done
(($# > 0)) || scenes=("$root"/renders/*.toml)

# run.sh builds the program first, when that is needed.
program=${ESCAPADE:-$root/scripts/run.sh}
for scene in "${scenes[@]}"; do
  "$program" render "$scene" --quiet -o "${scene%.toml}.jpg"
  echo "wrote ${scene%.toml}.jpg" >&2
done

# The view repeats itself when it is magnified 3.0894 times, so frame 40 would be frame 0 again.
if (($# == 0)); then
  "$program" zoom --center -0.775683768009053797469483503935,0.136467368294690124733274409618 --from 1e6 --zoom 3.0894e6 \
    --frames 41 --frame-range :40 --fps 20 --size 400x168 --samples 16 --max-iter 20000 --quality 20 --quiet -o "$root/renders/zoom.gif"
  echo "wrote $root/renders/zoom.gif" >&2
  "$program" looks --center -0.7453,0.1127 --zoom 700 --rotate 160 --size 360x240 --samples 16 -o "$root/docs/images/looks.jpg"
  "$program" animate "$root"/renders/{wreath,scepters}.toml --look agate --colors flow --frames 24 --size 240x135 --samples 16 \
    --quiet -o - | ffmpeg -loglevel error -y -f image2pipe -i - -vf tile=6x4:padding=3 -pix_fmt yuvj444p -q:v 4 "$root/docs/images/flight.jpg"
fi
