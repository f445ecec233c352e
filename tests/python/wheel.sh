#!/usr/bin/env bash
# Installs the package in fresh environments: from the folder, from git, and as a wheel.
#
#   wheel.sh PYTHON
set -euo pipefail

python=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

# in_fresh NAME WHAT: installs it, and computes with it.
in_fresh() {
  "$python" -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check "$2"
  "$1/bin/python" -c 'import ossicle as oss
assert oss.Map("T f(T x) { return x * x; }")(oss.arange(4)).sum() == 14'
}

in_fresh from_folder "$root"
in_fresh from_git "git+file://$root"
from_git/bin/pip wheel --quiet --no-deps "$root"
wheel=$(echo ossicle-*.whl)
in_fresh from_wheel "$wheel"

package=$(echo from_wheel/lib/*/site-packages/ossicle)
if ldd "$package"/*.so* | grep -iE "clang|llvm|boost|$root"; then exit 1; fi
grep -q 'The MIT License\|MIT License' "$package/share/doc/ossicle/licences/robin-map"
test -s "$package/share/doc/ossicle/licences/nanobind" -a -f "$package/py.typed"

mkdir no_drivers
export OCL_ICD_VENDORS=$work/no_drivers
(from_wheel/bin/python -c 'import ossicle; ossicle.arange(4)' 2>&1 || true) | grep -F 'ossicle[cpu]'
[[ $(uname -m) != x86_64 ]] || in_fresh from_wheel "${wheel}[cpu]"
