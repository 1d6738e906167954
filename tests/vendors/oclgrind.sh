#!/usr/bin/env bash
# Runs the kernels that iterate in the form that GPUs get under Oclgrind, which reports races and stray accesses.
set -euo pipefail
# shellcheck source=tests/vendors/support.sh
source "$(dirname -- "$(readlink -f -- "$0")")/support.sh"
hash jq ffmpeg oclgrind || skip "scripts/test.sh installs what it needs"

opencl_calls() { nm --dynamic "$@" | grep -Eo '\bcl[A-Z][A-Za-z]+\b' | sort -u; }
unguarded=$(comm -23 <(opencl_calls --undefined-only "$program") <(opencl_calls --defined-only "$SERIAL_OPENCL"))
[[ -z $unguarded ]] || fail "tests/support/serial_opencl.cpp lacks $unguarded"

# Oclgrind's launcher puts its driver first in LD_PRELOAD, where it would hide the libraries that wrap it.
preload="$MOCK_GPU:$SERIAL_OPENCL:$(oclgrind printenv LD_PRELOAD)"

# Oclgrind interprets kernels, so the pictures are tiny. It cannot run what Clang's optimizer makes of them.
commands[direct]+=" --size 21x13 --max-iter 700"
commands[deep]+=" --size 13x11 --max-iter 400"
commands[wide]+=" --max-iter 3"
for name in direct deep wide; do
  draw oclgrind "$name" env "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable -Dalways_inline=unused" \
    oclgrind --data-races --uniform-writes --check-api --max-errors 5 --log findings env "LD_PRELOAD=$preload"
  [[ ! -s findings ]] || fail "$(<findings)"
  expect_device oclgrind "$name" '^Mock GPU$'
  expect_like_default oclgrind "$name"
done
