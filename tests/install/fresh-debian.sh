#!/usr/bin/env bash
# Usage: sudo tests/install/fresh-debian.sh [STEP...]
# Tries the last commit in minimal Debian 12 systems, as a newcomer would. It needs the network and about 8 GB.
#   user_run user_test    the README's two commands, as a user with sudo, starting with no packages
#   deb                   the package from that build, in a system that has only its dependencies and no checkout
#   fetch                 the example, built through FetchContent from a git URL, with the checkout then gone
#   python                the package, from a wheel and from a git URL, in fresh virtual environments
#   root_run root_test    the README's two commands as root in another system, reusing the user's build folder
# With no STEP it runs them all. The environment may hold:
#   FRESH_FOLDER    where the systems are kept, so that later steps can be run later (a temporary folder)
#   FRESH_TESTS     a pattern for ctest -R (all tests)
#   DEBIAN_MIRROR   (the one that this machine's apt uses); http_proxy, no_proxy and local certificates are passed on
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../../scripts/setup.sh"

fail() {
  say "FAILED: $*"
  exit 1
}

steps=(user_run deb fetch python user_test root_run root_test)
for step in "$@"; do [[ " ${steps[*]} " == *" $step "* ]] || fail "$step is not a step; choose from ${steps[*]}"; done
(($# == 0)) || steps=("$@")
[[ $(id -u) == 0 ]] || fail "debootstrap and chroot need root; run this through sudo"
install_packages debootstrap git pngcheck

if [[ -n ${FRESH_FOLDER:-} ]]; then
  work=$(realpath -m -- "$FRESH_FOLDER")
else
  work=$(mktemp -d -p /var/tmp)
  trap 'rm -rf --one-file-system -- "$work"' EXIT
fi
mkdir -p "$work/archives/partial"
eval "$(apt-config shell apt_proxy Acquire::http::Proxy)"
export http_proxy=${http_proxy:-${apt_proxy:-}}

# make_system NAME. It keeps a system that is already there.
make_system() {
  if [[ ! -d $work/minimal ]]; then
    local mirror
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sed -n 1p)
    mirror=${DEBIAN_MIRROR:-$mirror}
    debootstrap --variant=minbase bookworm "$work/unfinished" ${mirror:+"$mirror"}
    mv "$work/unfinished" "$work/minimal"
  fi
  [[ ! -d $work/$1 ]] || return 0
  cp -a "$work/minimal" "$work/$1"
  echo force-unsafe-io >"$work/$1/etc/dpkg/dpkg.cfg.d/quick"
  cp /etc/hosts "$work/$1/etc/"
  [[ -z $http_proxy ]] || echo "Acquire::http::Proxy \"$http_proxy\";" >"$work/$1/etc/apt/apt.conf.d/proxy"
  # A mirror with a certificate authority of its own needs this machine's, which ca-certificates adopts when it is installed.
  [[ ! -d /usr/local/share/ca-certificates ]] || cp -rL /usr/local/share/ca-certificates "$work/$1/usr/local/share/"
  # A mirror that is a snapshot needs these.
  apt-config dump | sed -n '/^Acquire::Check-/p' >"$work/$1/etc/apt/apt.conf.d/dates"
}

# inside SYSTEM USER COMMAND. Its mounts and processes end with it.
inside() {
  # shellcheck disable=SC2016
  unshare --mount --pid --fork --kill-child bash -ec '
    mount -t proc proc "$1/proc"
    mount --rbind /dev "$1/dev"
    mount --rbind /sys "$1/sys"
    mount --bind "$1/../archives" "$1/var/cache/apt/archives"
    mount --rbind "$1" "$1"
    chroot "$1" runuser --login "$2" -c "set -e; $3"' - "$work/$1" "$2" "$3" </dev/null
}

apt_inside() {
  inside "$1" root "apt-get -q update; DEBIAN_FRONTEND=noninteractive apt-get -q -y --no-install-recommends install $2"
}

# Renders must hold more than a flat color, which would deflate to almost nothing.
check_png() {
  pngcheck "$1"
  (($(stat -c %s "$1") > 20000)) || fail "$1 is not a picture of a fractal"
}

# run_as SYSTEM USER
run_as() {
  rm -f "$work/$1/src/escapade.png"
  inside "$1" "$2" "cd /src; scripts/run.sh"
  check_png "$work/$1/src/escapade.png"
}

test_as() { inside "$1" "$2" "cd /src; scripts/test.sh -R $(printf %q "${FRESH_TESTS:-.}")"; }

user_run() {
  make_system user
  if [[ ! -d $work/user/src ]]; then
    apt_inside user sudo
    inside user root "useradd -m -s /bin/bash user; echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user"
    git init -q -b main "$work/user/src"
  fi
  local git=(git -C "$work/user/src" -c safe.directory='*')
  chown -R root: "$work/user/src"
  git -C "$root" bundle create -q "$work/bundle" HEAD
  "${git[@]}" fetch -q "$work/bundle" HEAD
  "${git[@]}" reset -q --hard FETCH_HEAD
  inside user root "chown -R user: /src"
  run_as user user
}

user_test() { test_as user user; }

deb() {
  inside user user "/src/scripts/package.sh"
  rm -rf --one-file-system "$work/deb"
  make_system deb
  cp "$work"/user/src/build/escapade_*.deb "$work/deb/tmp/escapade.deb"
  apt_inside deb /tmp/escapade.deb
  inside deb root "useradd -m -s /bin/bash user"
  inside deb user "escapade --version; escapade render /usr/share/escapade/renders/seahorse.toml --size 640x360 -o a.png"
  check_png "$work/deb/home/user/a.png"
}

# The parent project asks for fast math, and has neither of the program's own libraries.
fetch() {
  apt_inside user git
  inside user user "
    rm -rf clone example valley
    git clone -q /src clone
    cp -r clone/docs/examples example
    cmake -S example -B example/build -G Ninja -DESCAPADE_URL=file://\$HOME/clone -DCMAKE_UNITY_BUILD=ON \
      -DCMAKE_CXX_FLAGS=-ffast-math -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON -DCMAKE_DISABLE_FIND_PACKAGE_spdlog=ON
    cmake --build example/build --parallel $cores
    grep -qx CMAKE_BUILD_TYPE:STRING= example/build/CMakeCache.txt
    ninja -C example/build -t commands valley >commands
    cmake --install example/build --prefix nothing
    test ! -e nothing
    mv example/build/valley .
    rm -rf clone example"
  local home=$work/user/home/user
  grep -q -- '-c .*/core/' "$home/commands" || fail "the library's commands are not listed"
  ! grep -- '-c .*/core/' "$home/commands" | grep -v -- '-ffast-math.*-fno-fast-math.*-ffp-contract=off' ||
    fail "the parent's flags loosen the library's arithmetic"
  ! grep -- '-c .*valley' "$home/commands" | grep -- -ffp-contract || fail "the library's flags reach the parent"
  inside user root "mount -t tmpfs none /src; runuser --login user -c './valley >valley.ppm'"
  inside user user "/src/build/escapade render --center -0.7453,0.1127 --zoom 615 --size 320x180 -o valley.png"
  install_packages ffmpeg
  ffmpeg -v error -i "$home/valley.png" -f image2pipe -c:v ppm - | cmp - "$home/valley.ppm" ||
    fail "the example and the program draw different pictures"
}

python() {
  apt_inside user "git python3-dev python3-venv"
  inside user user /src/tests/install/python.sh
}

root_run() {
  make_system root
  rm -rf --one-file-system "$work/root/src"
  cp -a --no-preserve=ownership "$work/user/src" "$work/root/src"
  # A new cache makes CMake look for everything again, and the objects stay good.
  rm -rf "$work/root/src/build/"{CMakeCache.txt,build.ninja,test-cache}
  run_as root root
}

root_test() { test_as root root; }

for step in "${steps[@]}"; do
  say "== $step"
  "$step"
  say "== $step passed, after $SECONDS s"
done
