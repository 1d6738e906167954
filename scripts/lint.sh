#!/usr/bin/env bash
# Usage: scripts/lint.sh [FOLDER...]
# Runs the formatter's check and the linters on the given folders, or on the whole project.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/setup.sh"

folders=()
for folder in "${@:-$root}"; do
  [[ -d $folder ]] || folder=$root/$folder
  [[ -d $folder ]] || { say "error: $folder: no such folder" && exit 2; }
  folders+=("$(realpath --relative-to="$root" -- "$folder")")
done
cd "$root"

# Sets `files` to the folders' files that pass find's tests.
select_files() {
  mapfile -t files < <(find "${folders[@]}" \( -path './build*' -o -name .git \) -prune -o -type f \( "$@" \) -print |
    sed 's|^\./||' | sort)
  ((${#files[@]} > 0))
}

check_format() {
  select_files -name '*.cpp' -o -name '*.hpp' -o -name '*.cl' -o -name '*.h' || return 0
  clang-format-14 --dry-run --Werror "${files[@]}"
}

check_shell() {
  select_files -name '*.sh' -o -path '*.ci/run' || return 0
  shellcheck --external-sources "${files[@]}"
}

check_python() {
  select_files -name '*.py' -o -name '*.pyi' || return 0
  "$python" -m ruff check --no-cache "${files[@]}" && "$python" -m ruff format --no-cache --check "${files[@]}" || return
  select_files -name '*.py' ! -path 'tests/*' ! -path './tests/*' || return 0
  "$python" -m mypy --strict --cache-dir "$build/lint/mypy" "${files[@]}"
}

check_page() {
  select_files -name tsconfig.json || return 0
  tsc --project "${files[@]}"
}

# Prints a part of core/, and all that core/CMakeLists.txt lets it link, directly or not.
parts_under() {
  local linked
  echo "$1"
  grep -Pzo "(escapade_part\(\s*|target_link_libraries\(\s*escapade_)$1\s\K[^)]*" core/CMakeLists.txt |
    grep -aPo 'escapade_\K\w+' | while read -r linked; do parts_under "$linked"; done || true
}

# forbid WHY PATTERN FOLDER lists the lines of code that match, and fails if there are any.
forbid() {
  local lines
  lines=$(grep -rnP --include='*.[ch]pp' "^(?:(?!//).)*(?:$2)" "$3") || return $(($? != 1))
  say "${lines//$'\n'/ <- $1$'\n'} <- $1"
  return 1
}

# The build cannot see these faults, since all parts share one include path. escapade/ holds the public headers.
check_layers() {
  local folder parts status=0
  for folder in core/*/; do
    parts=$(parts_under "$(basename "$folder")" | sort -u | paste -sd'|')
    forbid "$folder may include only ${parts//|/, }" "#include \"(?!($parts|escapade|shared)/[^./])" "$folder" || status=1
    [[ $parts == *opencl* ]] || forbid "$folder must not use OpenCL" '#include <CL/' "$folder" || status=1
  done
  forbid "only app/ prints" '#include <(iostream|spdlog/|CLI/)|\b(v?f?printf|fmt::print|f?puts|perror)\(' core ||
    status=1
  forbid "only app/ exits" '\b(_?[eE]xit|quick_exit|abort)\(' core || status=1
  return "$status"
}

# Two types of one name in two folders compile, and the linker then keeps the members of only one.
check_types() {
  local doubled
  doubled=$(grep -rhoP --include='*.hpp' '^(struct|class|enum class) \K\w+(?= *(final )?[:{])' app core | sort | uniq -d)
  [[ -z $doubled ]] || { say "each of these names two types: ${doubled//$'\n'/, }" && return 1; }
}

# clang-tidy spends its time parsing library headers, so it reads each target as one unit. Names in anonymous
# namespaces must therefore be unique within a folder.
check_cpp() {
  select_files -name '*.cpp' || return 0
  local lint=$build/lint/units file unit units=()
  rm -rf "$lint"
  cmake -S . -B "$lint" -G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON \
    -DESCAPADE_TESTS=ON -DESCAPADE_BENCHMARKS=ON -DESCAPADE_PYTHON=ON -DPython_EXECUTABLE="$python" >/dev/null || return
  for file in "${files[@]}"; do
    # A file outside every unit is checked by itself.
    unit=$(grep -rlF -m1 --include='unity_*.cxx' "\"$root/$file\"" "$lint" | head -n1)
    units+=("${unit:-$file}")
  done
  printf '%s\0' "${units[@]}" | sort -zu | xargs -0 -n1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" \
    clang-tidy-22 -p "$lint" --quiet --extra-arg=-fno-caret-diagnostics
}

install_packages "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"
python=$(python_with_packages)
failed=()
for check in format layers types shell python page cpp; do
  "check_$check" || failed+=("$check")
done
((${#failed[@]} == 0)) || { say "lint: failed: ${failed[*]}" && exit 1; }
say "lint: clean"
