# shellcheck shell=bash
# What the tests of other vendors' drivers share. Source it; it moves into a temporary folder.

program=$(readlink -f -- "$ESCAPADE")
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
cd "$scratch" || exit

fail() {
  echo "FAILED: $*"
  exit 1
}

skip() {
  echo "not run: $*"
  exit 77
}

# Between them these commands run every kernel of the renderer.
valley="--center -0.7453,0.1127 --zoom 500 --rotate 20 --max-iter 1111 --size 101x57"
deep="--center -1.99999999999999999999998775408187877626974572395292895,0 --zoom 2.5e46 --max-iter 9000 --size 61x35"
declare -A commands=(
  [direct]="render $valley --schedule compact --coloring histogram"
  [axes]="render --center -1.5,0 --zoom 3 --max-iter 500 --size 201x51 --coloring period"
  [sorted]="render $valley --order sorted --access packed --samples 2"
  [relief]="render $valley --relief on --coloring distance"
  [single]="render $valley --precision single --method direct"
  [deep]="render $deep --schedule compact"
  [hybrid]="render --formula z^2+c;burning-ship --center 0,1 --zoom 1e400 --max-iter 2000 --size 33x19 --relief on"
  [long]="render --center -0.75,7e-7 --zoom 1e17 --max-iter 1e7 --size 9x5 --reference-cache off"
  [wide]="render --center -1.9,0 --zoom 1e1500 --max-iter 7000 --size 9x5 --reference device --reference-cache off"
  [parameter]="render --formula z^2+a*c --param a=1.2,0.3 --max-iter 700 --size 101x57"
  [roots]="render --formula newton --size 61x35 --relief on"
  [memory]="render --formula phoenix --start c/2 --converge 1e-9 --method perturb --max-iter 700 --size 33x19"
  [metal]="render $valley --look metal --samples 2"
  [pearl]="render $deep --look pearl"
  [refined]="render $valley --coloring trap --samples auto --interior transparent"
  [batch]="zoom $valley --frames 5 --reuse off"
  [strips]="zoom $valley --from 300 --frames 3 --reuse on --shutter 0.2 --colors flow"
)

# draw FOLDER NAME [WRAPPER...] runs one of the commands, which writes into the folder.
draw() {
  local folder=$1 name=$2 words outputs=(-o "$1/$2.png" -o "$1/$2.npy")
  read -ra words <<<"${commands[$name]}"
  [[ ${words[0]} == render ]] || outputs=(-o "$folder/$name%d.png")
  mkdir -p "$folder"
  "${@:3}" "$program" "${words[@]}" "${outputs[@]}" --quiet --report "$folder/$name.json" || fail "$folder: $name"
}

levels_in() { ffmpeg -nostdin -loglevel error -i "$1" -f rawvideo -pix_fmt rgb24 - | od -An -v -tu1 -w1; }

# expect_like_default FOLDER NAME compares what `draw` left there with what the default device gives. Counts must be
# equal. Colors may differ by a level, since coloring rounds as the device likes.
expect_like_default() {
  local picture
  [[ -e default/$2.json ]] || draw default "$2"
  [[ ! -e default/$2.npy ]] || cmp "default/$2.npy" "$1/$2.npy" || fail "$1: the counts of $2 differ"
  for picture in default/"$2"*.png; do
    paste <(levels_in "$picture") <(levels_in "$1/${picture#*/}") |
      awk '$1 - $2 > 1 || $2 - $1 > 1 { wrong = 1 } END { exit wrong || NR == 0 }' || fail "$1: the colors of $2 differ"
  done
  echo "$1: $2 is as on the default device"
}

# expect_device FOLDER NAME PATTERN
expect_device() { jq -r .device "$1/$2.json" | grep -Eq "$3" || fail "$1: $2 did not run on $3"; }
