#!/usr/bin/env bash
# Usage: sweep-orders.sh [--order NAME|FILE.npy]... -- [zoom|animate] ARGUMENTS > sweep.csv
# Renders a sequence under each pixel order, and prints a row of CSV for each order and frame. It keeps no frame, so
# give no -o. The default orders are linear, shuffled, tiled, morton, hilbert and sorted. It needs jq.
set -euo pipefail
# shellcheck source=scripts/batch/common.sh
source "$(dirname -- "$(readlink -f -- "$0")")/common.sh"

orders=()
while (($# > 0)); do
  case $1 in
    --order) need_value "$@" && orders+=("$2") && shift ;;
    -h | --help) show_help ;;
    --) shift && break ;;
    *) refuse_option "$1" ;;
  esac
  shift
done
((${#orders[@]} > 0)) || orders=(linear shuffled tiled morton hilbert sorted)
need_program
[[ ${1:-} == zoom || ${1:-} == animate ]] || set -- zoom "$@"
need_command jq "install the package jq"

scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT

columns=frame,zoom,max_iter,method,iterations,steps_taken,compute_ms,color_ms
echo "order,schedule,device,$columns" >"$scratch/rows"
for order in "${orders[@]}"; do
  say "order $order"
  # With --batch 1 each frame has launches, and so times, of its own.
  "$program" "$@" --quiet --reuse off --batch 1 --order="$order" -o "${scratch//%/%%}/frames/%d.png" \
    --report "$scratch/report.json"
  # A spreadsheet would take text that starts with one of those signs for a formula, unless an apostrophe leads it.
  jq --raw-output --arg order "$order" --arg columns "$columns" \
    '[$order, .schedule, .device] + (.frames[] | [.[$columns | split(",")[]]])
     | map(if type == "string" and test("^[-=+@\t\r]") then "\u0027" + . else . end) | @csv' \
    "$scratch/report.json" >>"$scratch/rows"
  rm -rf -- "$scratch/frames"
done
cat -- "$scratch/rows"
