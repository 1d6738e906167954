#!/usr/bin/env bash
# Runs every kernel in the form that GPUs get, on PoCL behind a mock of AMD's driver. Then compiles those programs with
# Clang for AMD's GPUs and for SPIR, which Intel's compiler takes. ESCAPADE names the program, and MOCK_GPU and
# FAULTY_OPENCL the libraries of tests/support.
set -euo pipefail
# shellcheck source=tests/vendors/support.sh
source "$(dirname -- "$(readlink -f -- "$0")")/support.sh"
clang=${CLANG:-clang}
hash jq ffmpeg "$clang" || skip "scripts/test.sh installs what it needs"

mkdir sources
on_mock=(env "LD_PRELOAD=$MOCK_GPU")
for name in "${!commands[@]}"; do
  draw gpu "$name" "${on_mock[@]}" MOCK_SOURCES=sources
  expect_device gpu "$name" Mock
  expect_like_default gpu "$name"
done
"${on_mock[@]}" MOCK_SOURCES=sources "$program" compare --addressing --size 64x64 --runs 1 --warmup 0 --quiet >/dev/null
"${on_mock[@]}" MOCK_SOURCES=sources "$program" compare --size 32x32 --max-iter 100 --runs 1 --warmup 0 --quiet >/dev/null

video=(zoom --zoom 2 --size 32x18 --max-iter 99 --frames 3 --reuse off --quiet)
"$program" "${video[@]}" -o default.mov
"${on_mock[@]}" MOCK_SOURCES=sources "$program" "${video[@]}" -o gpu.mov
cmp default.mov gpu.mov || fail "the GPU's video differs"

draw small-groups sorted "${on_mock[@]}" MOCK_KERNEL_GROUP=64
expect_like_default small-groups sorted
draw refused sorted "${on_mock[@]}" "MOCK_REFUSE=#define SUB_GROUPS_KHRONOS 1"
expect_like_default refused sorted

# This picture's survey runs beside its first band, and neither fits the memory at first.
commands[short]="render $deep --size 400x200"
draw short short env "LD_PRELOAD=$MOCK_GPU $FAULTY_OPENCL" "FAULT=launch 200000 0" 2>messages
grep -q 'memory ran short' messages || fail "no allocation failed: $(<messages)"
expect_like_default short short

# A few orbits of these strips run to the limit, so several strips are made at once. Strips in bands never are.
tails=(zoom --center "-1.7548776662,0" --zoom 12 --from 3 --size 12x8 --cycles off --max-iter 3e6 --frames 5 --reuse on -q -o -)
"${on_mock[@]}" MOCK_QUEUES=usual-queues "$program" "${tails[@]}" --band-pixels 300 >in-turn 2>messages
for run in computing loading; do
  "${on_mock[@]}" MOCK_QUEUES=$run-queues "$program" "${tails[@]}" --strips kept >at-once 2>messages
  cmp in-turn at-once || fail "$run strips at once changes the frames"
done
(($(wc -l <computing-queues) > $(wc -l <usual-queues))) || fail "the strips were made on one queue"
faulty=(env "LD_PRELOAD=$MOCK_GPU $FAULTY_OPENCL")
timeout 60 "${faulty[@]}" FAULT="queues 3" "$program" "${tails[@]}" >short-of-memory 2>messages || fail "$(<messages)"
cmp in-turn short-of-memory || fail "going back to one queue changes the frames"
timeout 60 "${faulty[@]}" FAULT="lost -5 1" "$program" "${tails[@]}" >/dev/null 2>messages && fail "no device was lost"
grep -q '^error: cl[A-Za-z]* failed' messages || fail "losing the device did not end all queues' work: $(<messages)"

"${on_mock[@]}" MOCK_C_VERSION=1.1 "$program" render --size 8x8 -o old.png 2>messages && fail "OpenCL C 1.1 was used"
grep -q 'Mock GPU.*OpenCL C 1\.1' messages || fail "nothing says why the device is passed over: $(<messages)"

# Beside a GPU without FP64 there is a CPU with it.
with_cpu=("${on_mock[@]}" MOCK_NO_FP64=1 "POCL_DEVICES=pthread pthread")
commands[usual]="render --size 8x8" commands[double]="render --size 8x8 --precision double"
commands[needs-double]="render --size 8x8 --formula exp(z)+c --zoom 1e9 --max-iter 50"
for name in usual double needs-double; do draw choice "$name" "${with_cpu[@]}" 2>/dev/null; done
expect_device choice usual Mock
expect_device choice double pthread
expect_device choice needs-double pthread
"${with_cpu[@]}" "$program" render --device gpu --precision double 2>messages && fail "the GPU took doubles"
grep -q -- '--device 1 (pthread' messages || fail "the device that can is not named: $(<messages)"
"${with_cpu[@]}" "$program" render --center 0,1 --zoom 1e9 --reference device 2>messages && fail "the GPU took the reference"
grep -q -- 'no FP64; use --reference cpu' messages || fail "nothing says why the GPU cannot: $(<messages)"

# Each driver tells its compiler of the extensions that its device lists.
common=+cl_khr_fp64,+cl_khr_global_int32_base_atomics,+cl_khr_local_int32_base_atomics,+cl_khr_byte_addressable_store
amd="-target amdgcn-amd-amdhsa -nogpulib -Xclang -cl-ext=-all,$common,+cl_khr_subgroups,+cl_amd_media_ops"
intel="-target spir64 -emit-llvm -Dcl_khr_subgroups -Xclang -cl-ext=-all,$common,+cl_khr_subgroups,+cl_intel_subgroups"
for source in sources/*.cl; do
  # NVIDIA's compiler refuses some of what Clang adds to OpenCL C, such as variadic macros.
  # shellcheck disable=SC2086
  "$clang" -x cl -cl-std=CL1.2 -pedantic-errors -fsyntax-only $amd -mcpu=gfx1030 "$source" || fail "$source is not standard"
  sed 's/^#define WARP_WIDTH 32$/#define WARP_WIDTH 64/' "$source" >wave64.cl
  # Perturbed programs take long to optimize, so they become machine code for only one of AMD's GPUs.
  grep -q '^#define PERTURBED 1$' "$source" && wide=-emit-llvm || wide=-O1
  for target in "$amd -mcpu=gfx1030 -O1 $source" "$amd -mcpu=gfx90a $wide wave64.cl" "$intel $source"; do
    # shellcheck disable=SC2086
    "$clang" -x cl -cl-std=CL1.2 -w -O0 -c -o object $target || fail "$target"
  done
done
echo "$(find sources -name '*.cl' | wc -l) programs compile for AMD's waves of 32 and 64, and for SPIR"
