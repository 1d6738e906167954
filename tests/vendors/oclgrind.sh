#!/usr/bin/env bash
# Runs the kernels that iterate in the form that GPUs get under Oclgrind, which reports races and stray accesses.
set -euo pipefail
# shellcheck source=tests/vendors/support.sh
source "$(dirname -- "$(readlink -f -- "$0")")/support.sh"
hash jq ffmpeg oclgrind || skip "scripts/test.sh installs what it needs"

# Oclgrind interprets kernels, so the pictures are tiny. It cannot run what Clang's optimizer makes of them.
commands[direct]+=" --size 21x13 --max-iter 700"
commands[deep]+=" --size 13x11 --max-iter 400"
commands[wide]+=" --max-iter 3"
for name in direct deep wide; do
  draw oclgrind "$name" env "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable -Dalways_inline=unused" "LD_PRELOAD=$MOCK_GPU" \
    oclgrind --data-races --uniform-writes --check-api --max-errors 5 --log findings
  [[ ! -s findings ]] || fail "$(<findings)"
  expect_device oclgrind "$name" 'Oclgrind|Mock'
  expect_like_default oclgrind "$name"
done
