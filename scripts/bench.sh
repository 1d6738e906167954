#!/usr/bin/env bash
# Usage: scripts/bench.sh [SECTION...]
# Prints the figures of docs/performance.md for the default device, or for the one in ESCAPADE_DEVICE.
# With ESCAPADE_BIN set it takes the programs from that folder, and builds nothing. Each figure is a median of RUNS.
# The sections deep, pixels, precision and reference also take the scene files in the folder ESCAPADE_DEEP_SCENES.
set -euo pipefail
export LC_ALL=C
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

all_sections=(kernel choices orders cycles parameters single picture looks library cold large deep pixels precision reference frames reuse movie animate encoding baseline python explore scan addressing)
runs=${RUNS:-5}
device=${ESCAPADE_DEVICE:-auto}
bin=${ESCAPADE_BIN:-$build}
scenes=()
[[ -z ${ESCAPADE_DEEP_SCENES:-} ]] || scenes=("$ESCAPADE_DEEP_SCENES"/*.toml)

declare -A views=(
  [home]="--center -0.5,0 --zoom 1.333 --max-iter 1000"
  [spiral]="--center -0.743643887037158,0.131825904205311 --zoom 4e9 --max-iter 20000"
  [valley]="--center -0.7453,0.1127 --zoom 615 --max-iter 10000"
  [valley-long]="--center -0.7453,0.1127 --zoom 615 --max-iter 100000"
  [minibrot]="--center -1.7548776662,0 --zoom 100 --max-iter 1e6"
  [seahorse-1e25]="--center -0.743643887037158704752191506114774,0.131825904205311970493132056385139 --zoom 4e25 --max-iter 50000"
  [seahorse-minibrot]="--center -0.74364388703715870475219150611477977821525620794818129,0.13182590420531197049313205638514067897295227932891897 --zoom 1.67671e32 --rotate 146.198 --max-iter 8007000"
  [miniship]="--formula burning-ship --center -1.74999000000034169532296189231720734699581,0 --zoom 5e20 --max-iter 50000"
  [minihybrid]="--formula mandelbrot;burning-ship;mandelbrot --center -1.74999000000034169532296189231720734699581,0 --zoom 5e20 --max-iter 50000"
  [chaotic-ship]="--formula burning-ship --center -1.75953653558585329756518125,-0.02012632350919928000468125 --zoom 5e22 --max-iter 20000"
  [chaotic-hybrid]="--formula mandelbrot;burning-ship;mandelbrot --center -1.03011707501582154628409375,-0.27414021479326056873446875 --zoom 1e22 --max-iter 20000"
  [elephants]="--center 0.2925,0.0149 --zoom 300 --max-iter 5000"
  [dendrite]="--center -0.1011,0.9563 --zoom 2000 --max-iter 2000"
  [needle]="--center -1.7687,0.0017 --zoom 4000 --max-iter 30000"
  [scepter]="--center -1.25066,0.02012 --zoom 8000 --max-iter 20000"
)

calculate() { awk "BEGIN { printf \"$1\", $2 }"; }
median() { sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }

# measure VIEW_OR_SCENE [FLAG...] renders once to warm the caches and RUNS times more. `figure KEY` then reads the reports.
measure() {
  local flags=("$1") run
  rm -f "$scratch"/*.json
  [[ -f $1 ]] || read -ra flags <<<"${views[$1]}"
  for ((run = 0; run <= runs; run++)); do
    env time -o "$scratch/$run-whole.json" -f '"whole": %e' "$bin/escapade" render "${flags[@]}" --device "$device" --quiet \
      -o "$scratch/picture.png" "${@:2}" --report "$scratch/$run.json"
  done
  rm "$scratch"/0*.json
}
values() { sed -n "s/^ *\"$1\": \([^,]*\),\{0,1\}$/\1/p" "$scratch"/*.json; }
figure() { values "$1" | median; }

# A step of z^2 + c is four FP64 operations.
measure_limit() { limit=$("$bin/bench_peak" "$device" | sed 's/.*"fma_per_second":\([^}]*\)}/\1 \/ 4/'); }

section_kernel() {
  echo "Direct iteration at $size with --cycles off, by compute time"
  for view in home spiral valley valley-long; do
    measure_limit
    measure "$view" --size "$size" --cycles off
    calculate "  %-12s %9.3f ms %8.1f G steps/s, limit %.1f: %.0f%%\n" "\"$view\", $(figure compute_ms), \
      $(figure steps_per_second) / 1e9, $limit / 1e9, 100 * $(figure steps_per_second) / ($limit)"
  done
}

section_choices() {
  echo "Compute time of auto against the best fixed order and schedule, at $size"
  local view flags
  for view in home spiral valley valley-long elephants dendrite needle scepter; do
    read -ra flags <<<"${views[$view]}"
    "$bin/escapade" compare "${flags[@]}" --size "$size" --device "$device" --quiet --runs "$runs" --access computed \
      --order linear,tiled,morton,sorted --schedule static,compact --export-json "$scratch/rows" >/dev/null
    best=$(grep -o '"median_ms": *[0-9.e+-]*' "$scratch/rows" | sed 's/.*: *//' | sort -g | sed -n 1p)
    measure_limit
    measure "$view" --size "$size" --cycles off
    calculate "  %-12s auto %9.3f ms (%.0f%% of the limit), best %9.3f ms: %.2fx\n" "\"$view\", $(figure compute_ms), \
      100 * $(figure steps_per_second) / ($limit), $best, $(figure compute_ms) / $best"
  done
}

# versus LABEL VIEW FLAGS FLAG_A FLAG_B prints the compute times under two further flags, and the first over the second.
versus() {
  local flags first
  read -ra flags <<<"$3"
  measure "$2" "${flags[@]}" "$4"
  first=$(figure compute_ms)
  measure "$2" "${flags[@]}" "$5"
  calculate "  %-44s %9.3f ms over %9.3f ms: %.2fx\n" "\"$1\", $first, $(figure compute_ms), $first / $(figure compute_ms)"
}

section_cycles() {
  echo "Cycle detection and typed formulas, by compute time"
  versus "minibrot at $small_size, cycles off over on" minibrot "--size $small_size" --cycles=off --cycles=on
  versus "spiral at $size, cycles on over off" spiral "--size $size" --cycles=on --cycles=off
  versus "spiral at $size, typed over named" spiral "--size $size" --formula=z^2+c --formula=mandelbrot
}

section_parameters() {
  echo "z^2 + a*c at a = 1 over z^2 + c, which takes the same steps, at $size with --cycles off"
  local view first value compiled=0
  for view in home spiral valley valley-long; do
    measure "$view" --size "$size" --cycles off --formula "z^2 + a*c" --param a=1
    first=$(figure compute_ms)
    measure "$view" --size "$size" --cycles off
    calculate "  %-12s %9.3f ms over %9.3f ms: %.2fx\n" "\"$view\", $first, $(figure compute_ms), $first / $(figure compute_ms)"
  done
  for value in {0..19}; do
    XDG_CACHE_HOME=$scratch/values "$bin/escapade" render --formula "z^2 + a*c" --param "a=$((value - 4))e-1,0.05" --size 640x360 \
      --device "$device" --quiet -o "$scratch/counts.npy" --report "$scratch/1.json"
    compiled=$((compiled + $(sed -n 's/.*"programs_compiled": \([0-9]*\).*/\1/p' "$scratch/1.json")))
  done
  echo "  programs compiled for twenty values of a: $compiled"
  echo "The named formulas' home views at $pixels_size, in ms"
  for view in newton nova magnet magnet2 phoenix lambda; do
    views[$view]="--formula $view"
    measure "$view" --size "$pixels_size"
    calculate "  %-8s compute %7.2f, pixel time %7.2f\n" "\"$view\", $(figure compute_ms), $(figure pixel_ms)"
  done
}

section_single() {
  echo "Precision, iterating directly with --cycles off"
  versus "valley-long at $size, double over single" valley-long "--size $size --cycles off --method direct" \
    --precision=double --precision=single
}

after_open() { paste <(values total_ms) <(values open) | awk '{ print $1 - $2 }' | median; }

section_picture() {
  echo "valley at 3840x2160 to PNG"
  measure valley --size 3840x2160
  calculate "  open %.0f ms, and %.1f ms after it, of which encode %.1f ms; whole process %.2f s\n" \
    "$(figure open), $(after_open), $(figure encode), $(figure whole)"
  "$bin/bench_encode" "$scratch/picture.png"
  measure valley --size 3840x2160 -o "$scratch/records.exr"
  calculate "  with an EXR as well: %.0f ms after opening\n" "$(after_open)"
  measure "$scratch/records.exr" --palette ember
  calculate "  coloring that again: %.0f ms after opening, %d steps\n" "$(after_open), $(figure steps_taken)"
}

# Prints the root mean square of the differences between two pictures' levels.
error_between() {
  python3 -c 'import sys, numpy, PIL.Image
a, b = (numpy.asarray(PIL.Image.open(path), float) for path in sys.argv[1:])
print(numpy.sqrt(((a - b) ** 2).mean()))' "$@"
}

section_looks() {
  local view look samples
  for view in valley seahorse-1e25 seahorse-minibrot; do
    echo "$view at $deep_size"
    for look in "--coloring smooth" "--coloring stripe" "--relief on" "--look $root/tests/bench/five-layers.toml" "--look metal"; do
      # shellcheck disable=SC2086
      measure "$view" --size "$deep_size" $look
      calculate "  ${look##*[ /]}: compute %.2f ms, color %.2f ms\n" "$(figure compute_ms), $(figure color)"
    done
  done
  for view in valley seahorse-1e25; do
    echo "$view at $pixels_size, against 256 samples"
    runs=1 measure "$view" --size "$pixels_size" --dither off --samples 256 -o "$scratch/true.png"
    for samples in 16 auto; do
      measure "$view" --size "$pixels_size" --dither off --samples $samples
      calculate "  $samples: %.1f samples a pixel, an error of %.2f levels, pixel time %.1f ms\n" \
        "$(figure samples_taken) / (${pixels_size/x/*}), $(error_between "$scratch"/{picture,true}.png), $(figure pixel_ms)"
    done
  done
}

section_library() { "$bin/bench_library" "$device"; }

section_large() {
  echo "home to PNG, a tenth of the pixels and all of them: whole process, and peak host memory"
  local flags side
  read -ra flags <<<"${views[home]}"
  for side in 10362 32768; do
    env time -f "  ${side}x$side: %e s, %M KiB" "$bin/escapade" render "${flags[@]}" --size "${side}x$side" \
      --device "$device" --quiet -o "$scratch/large.png" 2>&1
  done
}

section_deep() {
  echo "Deep views at $deep_size to PNG, in ms"
  local view
  for view in seahorse-1e25 "${scenes[@]}"; do
    measure "$view" --size "$deep_size" --reference-cache off
    printf '  %-14s' "$(basename -- "$view" .toml)"
    calculate " whole process %5.0f, after opening %7.0f, reference %5.0f, iterate %7.0f, longest launch %3.0f\n" \
      "1000 * $(figure whole), $(after_open), $(figure reference), $(figure iterate), $(figure longest_launch_ms)"
  done
}

section_pixels() {
  echo "Deep views at $pixels_size, in ms"
  local view
  for view in seahorse-1e25 seahorse-minibrot miniship minihybrid chaotic-ship chaotic-hybrid "${scenes[@]}"; do
    measure "$view" --size "$pixels_size" --samples 1
    printf '  %-18s' "$(basename -- "$view" .toml)"
    calculate " pixel time %7.1f, survey %6.1f, iterate %7.1f, longest launch %3.0f; %5.0f G moves/s\n" \
      "$(figure pixel_ms), $(figure survey), $(figure iterate), $(figure longest_launch_ms), $(figure steps_per_second) / 1e9"
  done
}

section_precision() {
  echo "How far single precision moves a picture of 1920x1080, in pixels"
  "$bin/bench_precision" "$device" "$root/renders/abyss.toml" "${scenes[@]}"
}

# At -0.75 + ei the center escapes after about pi / e steps.
section_reference() {
  echo "References, each ten times as long as the last, at 16x16: whole process, and peak host memory"
  local gap view how gaps=(3.1e-7 3.1e-8 3.1e-9) widths=()
  [[ $size == 4096x4096 ]] || gaps=(3.1e-6 3.1e-7 3.1e-8)
  for gap in 7e-7 "${gaps[@]}"; do
    env time -f "  -0.75,$gap: %e s, %M KiB" "$bin/escapade" render --center "-0.75,$gap" --zoom 1e30 --max-iter 1e10 \
      --size 16x16 --device "$device" --reference-cache off --quiet -o "$scratch/counts.npy" --report "$scratch/steps" 2>&1
    grep -E 'reference_(steps|bytes)' "$scratch/steps" | tr -d '\n' && echo
  done
  echo "The reference stage at $pixels_size, without the cache and from it, in ms"
  for view in "${scenes[@]}"; do
    printf '  %-18s' "$(basename -- "$view" .toml)"
    for how in off on; do
      measure "$view" --size "$pixels_size" --samples 1 --reference-cache $how
      calculate " %9.1f" "$(figure reference)"
    done
    echo
  done
  echo "Steps at full precision"
  for view in 1e30 1e250 1e1000 1e4400 1e20000 1e114514 1e244240; do widths+=("-0.7123456789,0.1777777777" "$view" 10000); done
  "$bin/bench_reference" --runs 1 --threads 1 "${widths[@]:0:18}"
  "$bin/bench_reference" --runs 1 "${widths[@]}"
  [[ $size != 4096x4096 ]] || "$bin/bench_reference" --runs 2 --device "$device" "${widths[@]:9}"
}

# zoom SCENE FOLDER [FLAG...] renders a sequence afresh, and prints the seconds and the KiB of the whole process.
zoom() {
  local flags=("$1")
  [[ -f $1 ]] || read -ra flags <<<"${views[$1]}"
  rm -rf "${scratch:?}/$2" "$scratch"/*.json
  env time -f '%e %M' "$bin/escapade" zoom "${flags[@]}" --device "$device" --quiet -o "$scratch/$2/%05d.png" "${@:3}" 2>&1
}
zoom_seconds() { for ((run = 0; run <= runs; run++)); do zoom "$@"; done | sed '1d; s/ .*//' | median; }

section_frames() {
  echo "From zoom 1 to spiral with --reuse off, to PNG files: whole process"
  local limit batch batched count reuse
  for limit in 20000 auto; do
    calculate "  600 frames of $frame_size, max-iter $limit: %.0f frames/s\n" \
      "600 / $(zoom_seconds spiral frames --frames 600 --size "$frame_size" --max-iter $limit)"
  done
  batched=$(zoom_seconds spiral frames --frames 1000 --size 128x128)
  count=$(zoom_seconds spiral frames --frames 1000 --size 128x128 --batch 1)
  calculate "  1000 frames of 128x128: %.2f s one by one, %.2f s batched: %.1fx\n" "$count, $batched, $count / $batched"
  for batch in 1 auto; do
    zoom spiral frames --frames 1000 --size 128x128 --batch $batch --report "$scratch/1.json" >/dev/null
    calculate "    --batch $batch: %.0f ms after opening, compute %.0f ms\n" "$(after_open), $(values compute_ms | sed -n 1p)"
  done
  for reuse in off on; do
    zoom spiral frames --frames 2 --size 320x180 --zoom 1 --reuse $reuse >/dev/null
    for count in 600 6000; do
      echo "  $count frames of 320x180, reuse $reuse: s, KiB: $(zoom spiral frames --frames $count --size 320x180 --reuse $reuse)"
    done
  done
}

# raw_video ARGUMENT... renders a sequence as raw video, and keeps only its report.
raw_video() {
  rm -f "$scratch"/*.json
  "$bin/escapade" zoom "$@" --device "$device" --quiet -o - --report "$scratch/whole.json" >/dev/null
}

# At 60 frames a doubling, 1e100 is 19,933 frames away.
section_reuse() {
  echo "To 1e100 at 60 frames a doubling, $movie_size"
  local scene=$root/renders/abyss.toml reuse range times=()
  local flags=(--zoom 1e100 --frames 19933 --size "$movie_size" --samples 1)
  for reuse in off on; do
    raw_video "$scene" "${flags[@]}" --reuse $reuse
    times+=("$(values compute_ms | sed -n 1p)")
    calculate "  reuse $reuse: compute %.2f s, whole process %.1f s\n" "${times[-1]} / 1e3, $(figure total_ms) / 1e3"
  done
  calculate "  %.1f times less compute time with reuse\n" "${times[0]} / ${times[1]}"
  for range in 300:430 9000:9130 19803:19933; do
    echo "  Frames $range against 16 samples"
    zoom "$scene" truth "${flags[@]}" --frame-range $range --samples 16 >/dev/null
    zoom "$scene" one-sample "${flags[@]}" --frame-range $range >/dev/null
    zoom "$scene" reuse "${flags[@]}" --frame-range $range --reuse on >/dev/null
    "$bin/bench_fidelity" "$scratch"/{truth,one-sample,reuse}
  done
}

section_movie() {
  echo "300 frames of $frame_size to seahorse-minibrot with --reuse on, as raw video"
  local flags run
  read -ra flags <<<"${views[seahorse-minibrot]}"
  for run in cold warm; do raw_video "${flags[@]}" --frames 300 --size "$frame_size" --reuse on; done
  calculate "  survey %.2f s, iterate %.2f s, whole process %.1f s, longest launch %.0f ms\n" \
    "$(figure survey) / 1e3, $(figure iterate) / 1e3, $(figure total_ms) / 1e3, $(figure longest_launch_ms)"
}

# animate SCENE... FLAG... renders an animation afresh, and prints the seconds and the KiB of the whole process.
animate() {
  rm -rf "$scratch/frames"
  env time -f '%e %M' "$bin/escapade" animate "$@" --device "$device" --quiet -o "$scratch/frames/%05d.png" 2>&1 | tail -n 1
}

section_animate() {
  local name keys=() flight=() count seconds frame
  for name in -0.8,0.156 -0.4,0.6; do "$bin/escapade" info --julia "$name" >"$scratch/$name.toml" && keys+=("$scratch/$name.toml"); done
  XDG_CACHE_HOME=$scratch/morph animate "${keys[@]}" --frames 600 --size 64x36 --report "$scratch/cold" >/dev/null
  seconds=$(for ((count = 0; count <= runs; count++)); do animate "${keys[@]}" --frames 600 --size "$frame_size"; done | sed '1d; s/ .*//' | median)
  calculate "A Julia morph of 600 frames of $frame_size to PNG: %.0f frames/s; %d programs compiled with an empty cache\n" \
    "600 / $seconds, $(jq .programs_compiled "$scratch/cold")"

  for name in reef brooch; do
    "$bin/escapade" info "$root/renders/$name.toml" --zoom 1e50 | sed '/^.look/,$d' >"$scratch/$name.toml" && flight+=("$scratch/$name.toml")
  done
  echo "A flight of 300 frames of $frame_size between two places at 1e50, with --batch 1"
  for count in 3 300; do seconds=$(animate "${flight[@]}" --frames $count --size "$frame_size" --batch 1 --report "$scratch/flight"); done
  echo "  s, KiB: $seconds"
  for ((frame = 0; frame < 300; frame += ${FLIGHT_STRIDE:-5})); do
    "$bin/escapade" render "$(printf '%s/frames/%05d.png' "$scratch" $frame)" --device "$device" --quiet -o /dev/null --report "$scratch/alone"
    jq --slurpfile alone "$scratch/alone" ".frames[$frame].compute_ms / \$alone[0].compute_ms" "$scratch/flight"
  done | sort -g | awk '{ all[NR] = $1 } END { printf "  compute time over that of render: median %.2f, greatest %.2f\n", all[int(NR / 2)], all[NR] }'

  echo "A draft of a minute's dive to seahorse-minibrot, to PNG: $(zoom_seconds seahorse-minibrot frames --seconds 60 --draft --size "$frame_size") s"
  echo "Flights of 320x180 to and fro between those places: s, KiB"
  for count in 2:200 2:200 2:2000 20:200; do
    keys=()
    while ((${#keys[@]} < ${count%:*})); do keys+=("${flight[@]}"); done
    echo "  ${count%:*} keys, ${count#*:} frames: $(animate "${keys[@]}" --frames "${count#*:}" --size 320x180 --max-iter 20000)"
  done
}

# Rendering by itself is the sum of its stages. Encoding by itself is our ffmpeg command, reading the frames from a file.
section_encoding() {
  local flags all encoding
  read -ra flags <<<"${views[valley]} --frames 600 --size $video_size --reuse off --device $device --quiet"
  # shellcheck disable=SC2016
  printf '#!/bin/sh\nprintf "%%s\\0" "$@" >"$0.words"\necho video >&3\nexec cat >"$0.frames"\n' >"$scratch/keep"
  chmod +x "$scratch/keep"
  for ((run = 0; run <= runs; run++)); do
    "$bin/escapade" zoom "${flags[@]}" --ffmpeg "$scratch/keep" -o "$scratch/none.mp4" --report "$scratch/stages"
    mapfile -d '' words <"$scratch/keep.words"
    encoding=$(env time -f %e ffmpeg "${words[@]}" 2>&1 <"$scratch/keep.frames" 3>"$scratch/alone.mp4")
    all=$(env time -f %e "$bin/escapade" zoom "${flags[@]}" -o "$scratch/all.mp4" 2>&1)
    jq --raw-output --argjson all "$all" --argjson encoding "$encoding" \
      '(.stages_ms | del(.download, .encode) | add / 1000) as $rendering | [$all / ($rendering + $encoding), $all, $rendering, $encoding] | @tsv' "$scratch/stages"
  done | sed 1d | sort -g | awk -v size="$video_size" '{ all[NR] = $0 } END { $0 = all[int((NR + 1) / 2)]
    printf "600 frames of %s to valley as MP4: %.2f s, over %.2f s of rendering and %.2f s of encoding: %.2f\n", size, $2, $3, $4, $1 }'
}

# Needs a python3 with PyOpenCL, NumPy and Pillow.
section_baseline() {
  echo "PyOpenCL's ElementwiseKernel over Escapade, at $size to PNG: kernel or compute time, and whole process"
  local view flags shuffle run ours whole
  for view in spiral valley; do
    read -ra flags <<<"${views[$view]/--center /--center=}"
    measure "$view" --size "$size" --cycles off
    ours=$(figure compute_ms)
    whole=$(figure whole)
    for shuffle in "" --shuffle; do
      for run in cold warm; do
        env time -o "$scratch/seconds" -f %e python3 -W ignore "$root/tests/bench/pyopencl_baseline.py" "${flags[@]}" --size "$size" \
          ${shuffle:+"$shuffle"} --device-name "${name//\"/}" -o "$scratch/picture.png" >"$scratch/line"
      done
      run=$(sed 's/.*"kernel_ms": \([^,]*\).*/\1/' "$scratch/line")
      calculate "  %-18s %8.1f ms over %.2f: %5.1fx; %6.2f s over %.2f: %.0fx\n" \
        "\"$view $shuffle\", $run, $ours, $run / $ours, $(<"$scratch/seconds"), $whole, $(<"$scratch/seconds") / $whole"
    done
  done
}

# Needs a python3 with PyOpenCL, NumPy, Pillow and this package.
section_python() {
  echo "Valley's points at $size, from NumPy array to NumPy array"
  python3 -B -W ignore "$root/tests/bench/python_iterate.py" "$size" "$runs" "${name//\"/}"
}

section_explore() {
  echo "The explorer at 1920x1080: from a gesture to each picture, and the server's memory"
  local view flags
  for view in valley seahorse-1e25; do
    read -ra flags <<<"${views[$view]}"
    echo "  $view: $(python3 -B "$root/tests/bench/explore.py" "$bin/escapade" $((4 * runs)) "${flags[@]}" --device "$device")"
  done
}

section_orders() {
  local flags
  read -ra flags <<<"${views[valley-long]}"
  "$bin/escapade" compare "${flags[@]}" --size "$size" --device "$device" --quiet --runs "$runs" --access computed \
    --order morton,shuffled --schedule compact
}

section_cold() {
  echo "Compiling with empty caches, in s"
  local flags
  for flags in "--zoom 1" "--zoom 1e30" "--zoom 1e30 --formula ship;mandelbrot;mandelbrot;tricorn"; do
    rm -rf "$scratch/cache" "$scratch"/*.json
    # shellcheck disable=SC2086
    XDG_CACHE_HOME=$scratch/cache POCL_CACHE_DIR=$scratch/cache CUDA_CACHE_PATH=$scratch/cache "$bin/escapade" render $flags \
      --center 0,1 --max-iter 1000 --size 64x64 --device "$device" --quiet -o "$scratch/picture.png" --report "$scratch/1.json"
    calculate "  %-60s %.1f\n" "\"$flags\", $(figure compile) / 1e3"
  done
}

section_addressing() { "$bin/escapade" compare --addressing --order tiled --size 4096x2048 --device "$device" --quiet; }

section_scan() { "$bin/bench_scan_sort" "$device"; }

for section in "$@"; do
  [[ " ${all_sections[*]} " == *" $section "* ]] || { say "error: $section: choose from ${all_sections[*]}" && exit 2; }
done
if [[ -z ${ESCAPADE_BIN:-} ]]; then
  install_packages "${build_packages[@]}" libboost-dev time jq ffmpeg
  configure -DESCAPADE_BENCHMARKS=ON
  build_targets all
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

runs=1 measure home --size 64x64
name=$(values device)
size=4096x4096 small_size=4096x4096 deep_size=3840x2160 pixels_size=1920x1080 frame_size=1920x1080 video_size=1920x1080 movie_size=${MOVIE_SIZE:-960x540}
if "$bin/escapade" devices | grep -F "cpu  ${name//\"/}" >/dev/null; then
  size=1024x1024 small_size=320x180 deep_size=960x540 pixels_size=480x270 frame_size=160x90 video_size=640x360 movie_size=64x36
fi
echo "Device: $name"
for section in "${@:-${all_sections[@]}}"; do "section_$section"; done
