# shellcheck shell=bash
# The package lists, and the installing and building that the scripts share. Source it; it prints only to stderr.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

# Debian 12 and Ubuntu 24.04 share these names, but for clang-tidy-22, which Ubuntu gets from apt.llvm.org.
# shellcheck disable=SC2034
{
  build_packages=(
    g++ cmake ninja-build pkgconf
    ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
    libcli11-dev libcpp-httplib-dev libfmt-dev libspdlog-dev nlohmann-json3-dev libtomlplusplus-dev
    libicu-dev libisal-dev libopenexr-dev libpng-dev libstb-dev zlib1g-dev
    libgmp-dev libmpfr-dev fonts-dejavu-core
  )
  test_packages=(libgtest-dev libgmock-dev pngcheck oclgrind clang libboost-dev ffmpeg jq parallel locales unzip)
  # The installed man page and completions are tested with the programs that read them.
  test_packages+=(man-db zsh fish)
  test_packages+=(chromium python3-dev python3-venv)
  python_packages=(nanobind numpy pillow playwright pyopencl pytest mypy ruff)
  cross_packages=(g++-aarch64-linux-gnu jq)
  deb_packages=(dpkg-dev file)
  fuzz_packages=(clang-16 libclang-rt-16-dev llvm-16)
  slurm_packages=(slurmctld slurmd slurm-client munge iproute2)
  ssh_packages=(openssh-client openssh-server iproute2)
  # The versions are fixed because each one formats and warns differently. From 22 on, clang-tidy skips library headers.
  lint_packages=(clang-format-14 clang-tidy-22 shellcheck node-typescript)
}

say() { printf '%s\n' "$*" >&2; }

# timed PHASE COMMAND... runs the command, and says how long that took.
timed() {
  local start=$SECONDS
  "${@:2}"
  say "$1: $((SECONDS - start)) s"
}

has_command() { command -v "$1" >/dev/null; }

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=120 "$@")
  if [[ $(id -u) != 0 ]]; then
    has_command sudo || return 1
    command=(sudo "${command[@]}")
  fi
  "${command[@]}" </dev/null >&2
}

# Never fails: the libraries may be there by other means, and CMake names any that is not.
install_packages() {
  if ! has_command apt-get || ! has_command dpkg-query; then
    say "This system has no apt. Its equivalents of these Debian packages are needed: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '<${db:Status-Status}>' "$package" 2>/dev/null) == *'<installed>'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "Installing missing packages: ${missing[*]}"
  # One unreachable repository fails the update, though the others may hold all that is needed.
  apt_get update || true
  apt_get install --no-install-recommends "${missing[@]}" ||
    say "Could not install them, so the build may fail. As root, run: apt-get install ${missing[*]}"
}

# from_conda FOLDER PACKAGE... installs conda-forge's packages under the build folder, once. It prints their prefix, or
# nothing where there is no micromamba, and what needs them is then skipped.
from_conda() {
  local prefix=$build/$1
  if [[ ! -e $prefix/installed ]] && has_command micromamba; then
    say "Installing ${*:2} in $prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "${@:2}" </dev/null >&2 &&
      touch "$prefix/installed"
  fi
  if [[ -e $prefix/installed ]]; then echo "$prefix"; else say "Skipping what needs ${*:2}: install micromamba."; fi
}

# Installs the Python packages in a virtual environment under the build folder, once. It prints that one's interpreter, or
# nothing where they cannot be had, and what needs them is then skipped.
python_with_packages() {
  local prefix=$build/venv
  if ! grep -sqxF "${python_packages[*]}" "$prefix/installed"; then
    say "Installing ${python_packages[*]} in $prefix"
    python3 -m venv "$prefix" >&2 && "$prefix/bin/pip" install --quiet --no-compile "${python_packages[@]}" </dev/null >&2 &&
      echo "${python_packages[*]}" >"$prefix/installed"
  fi
  if [[ -e $prefix/installed ]]; then echo "$prefix/bin/python"; else say "Skipping what needs Python: pip has failed."; fi
}

is_configured() { [[ -f $build/build.ninja || -f $build/Makefile ]]; }

# configure [CMAKE_OPTION...]. A build folder that is already there keeps its generator and its other options.
configure() {
  local options=(-S "$root" -B "$build")
  if ! is_configured; then
    # Most of the time goes into library headers, which a unity build reads once for several files.
    options+=(-DCMAKE_UNITY_BUILD=ON)
    if has_command ninja && [[ ! -f $build/CMakeCache.txt ]]; then options+=(-G Ninja); fi
  fi
  cmake "${options[@]}" "$@" </dev/null >&2
}

# build_targets [TARGET...], or everything.
build_targets() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" --target "${@:-all}" </dev/null >&2
}
