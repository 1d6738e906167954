#!/usr/bin/env bash
# Usage: scripts/sanitize.sh address|thread [CTEST_ARGS]
# Builds with Clang in build-address or build-thread, with warnings as errors. Then it runs the tests under ASan and
# UBSan, or under TSan.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

kind=${1:-}
[[ $kind == address || $kind == thread ]] || { say "usage: scripts/sanitize.sh address|thread [CTEST_ARGS]" && exit 2; }
shift
build=$root/build-$kind

install_packages "${build_packages[@]}" "${test_packages[@]}" "${fuzz_packages[@]}"
# Without optimization the build is quickest, and no access is optimized away.
configure -DESCAPADE_SANITIZE="$kind" -DCMAKE_CXX_COMPILER=clang++-16 -DCMAKE_BUILD_TYPE=None -DESCAPADE_TESTS=ON \
  -DESCAPADE_WERROR=ON
build_targets all

# A finding must not pass for the exit code 1 that some tests expect.
export ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=exitcode=66:print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1
# Clang 16 can misread the bounds of a loaded library's thread-local block, and its leak check then crashes at exit.
ASAN_OPTIONS+=:intercept_tls_get_addr=0
export LSAN_OPTIONS=suppressions=$root/tests/support/library_leaks.txt:print_suppressions=0
# Those left out load another driver, or link a program that has no sanitizer.
exec ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$cores" -E '^(order_.*|install)$' "$@"
