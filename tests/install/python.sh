#!/usr/bin/env bash
# Usage: tests/install/python.sh
# Installs the last commit's Python package from a wheel and from a git URL, each in a fresh virtual environment outside
# the checkout, and uses it. That compiles the library twice, so it is no part of CI.
set -euo pipefail
root=$(readlink -f -- "$(dirname -- "$(readlink -f -- "$0")")/../..")
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
cd "$scratch"

git clone --quiet "$root" clone
for way in wheel git; do python3 -m venv "$way"; done
git/bin/pip install --quiet "git+file://$scratch/clone"
wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist ./clone
rm -rf clone
wheel/bin/pip install --quiet dist/escapade-*.whl

for way in wheel git; do
  "$way/bin/python" - <<'END'
from importlib.resources import files
import escapade

assert files(escapade).joinpath("py.typed").is_file() and files(escapade).joinpath("_native.pyi").is_file()
assert escapade.render(size=(64, 48)).colors.shape == (48, 64, 3)
assert escapade.iterate([0, 1, 3j], max_iter=50).tolist() == [50, 2, 0]
rows = escapade.compare(order=["linear", "shuffled"], size=(64, 64), runs=1)
assert [row["order"] for row in rows] == ["linear", "shuffled"]
END
  echo "the package works from $way"
done
