#!/usr/bin/env bash
# Stands in for escapade, and adds flags that make its work small. The flags that these override are still parsed.
more=(--size "${WIDTH}x$HEIGHT")
case $1 in
  render) ;;
  find) [[ $* == *--sheet* ]] || more=() ;;
  compare) more+=(--runs 1 --warmup 0) ;;
  zoom | animate) [[ $* == *--frame-range* ]] || more+=(--frame-range :2) ;;
  *) more=() ;;
esac
exec "$REAL_ESCAPADE" "$@" "${more[@]}"
