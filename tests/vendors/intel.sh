#!/usr/bin/env bash
# Usage: tests/vendors/intel.sh PREFIX
# Renders on Intel's OpenCL runtime for CPUs, which conda-forge's intel-opencl-rt has put under the prefix.
set -euo pipefail
prefix=${1:-}
# shellcheck source=tests/vendors/support.sh
source "$(dirname -- "$(readlink -f -- "$0")")/support.sh"
[[ -d $prefix/lib/intel-ocl-cpu ]] || skip "set ESCAPADE_INTEL_RUNTIME, as scripts/test.sh does"

on_intel=(env -u OCL_ICD_FILENAMES "OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors"
  "LD_LIBRARY_PATH=$prefix/lib:$prefix/lib/intel-ocl-cpu")
"${on_intel[@]}" "$program" devices --json | jq -e 'all(.platform | test("Intel"))' >/dev/null || fail "another driver shows"
for name in direct sorted relief single deep metal refined strips; do
  draw intel "$name" "${on_intel[@]}"
  expect_like_default intel "$name"
done
