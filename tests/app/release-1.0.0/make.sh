#!/usr/bin/env bash
# Usage: make.sh ESCAPADE
# Release 1.0.0 made the files in this folder with these commands. They stand for what users have stored, so no later
# release may make them again.
set -euo pipefail
escapade=$(readlink -f -- "$1")
cd "$(dirname -- "$(readlink -f -- "$0")")"

direct=(--center "-0.16,1.035" --zoom 90 --rotate 20 --size 48x27)
deep=(--center "-1.99999999999999999999998775408187877626974572395292895,0" --zoom 2.5e46 --size 48x28)
mkdir -p pictures
for coloring in smooth bands histogram distance period count; do
  look=(--coloring "$coloring")
  [[ $coloring != count ]] || look+=(--palette-scale 16)
  "$escapade" render -q "${direct[@]}" "${look[@]}" -o "pictures/direct-$coloring.png"
  "$escapade" render -q "${deep[@]}" "${look[@]}" -o "pictures/deep-$coloring.png"
done
"$escapade" render -q "${direct[@]}" --relief on --samples 3 --depth 16 --palette ember -o pictures/direct-relief.png
"$escapade" render -q "${deep[@]}" --relief on --palette 012,f80,fff -o pictures/deep-relief.png
"$escapade" render -q --julia -0.123,0.745 --size 48x27 -o pictures/julia.png
"$escapade" render -q --formula "z^2 + c; burning-ship; z^3 + c" --max-iter 60 --size 48x27 -o pictures/hybrid.png
"$escapade" render -q "${direct[@]}" --relief on -o valley.exr -o valley.jpg -o valley.png

# The tests take frames out of a copy of these folders, and compare what is rendered in their place.
zoom=(--center "0,1" --from 1e9 --zoom 1e14 --size 32x18 --frames 6)
"$escapade" zoom -q "${zoom[@]}" -o frames/%d.png -o frames/%d.jpg -o frames/%d.npy
"$escapade" zoom -q --center "-0.16,1.035" --from 30 --zoom 60 --size 32x18 --frames 4 --strips strips -o resampled/%d.png
"$escapade" zoom -q slopes.kfr --from 30 --size 32x18 --frames 2 -o imported/%d.png
