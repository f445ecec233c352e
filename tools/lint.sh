#!/usr/bin/env bash
# Runs clang-format, shellcheck, ruff, mypy and clang-tidy on all code. Run tools/test.sh first:
# clang-tidy needs its build folder.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

# Other versions of clang-format format differently. clang-tidy 22 skips the system's headers, which
# makes it three times as fast as older ones.
tidy='clang-tidy'
if has_apt; then
  choose_package clang-tidy-{22,15}
  tidy=$chosen
  install_missing git clang-format-15 "$tidy" "libomp-${tidy//[^0-9]/}-dev" shellcheck
fi

git ls-files -z '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' '*.cl' | xargs -0 clang-format-15 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources

# Debian 12 has no package of ruff.
venv=$build/lint/venv
install_python_packages "$venv" -r tools/lint-requirements.txt
git ls-files -z '*.py' '*.pyi' | xargs -0 "$venv/bin/ruff" check --quiet --no-cache
git ls-files -z '*.py' '*.pyi' | xargs -0 "$venv/bin/ruff" format --check --quiet --no-cache
git ls-files -z '*.py' '*.pyi' ':!tests/python' ':!*/beamline_test.py' \
  ':!*/lattice_boltzmann_test.py' |
  xargs -0 "$venv/bin/mypy" --strict --cache-dir "$build/lint/mypy"

git ls-files -z '*.cpp' | xargs -0 "$venv/bin/python" tools/tidy.py "$build" "$tidy"
echo "The formatters and linters found nothing."
