#!/usr/bin/env bash
# Builds the manual and the references of C++ and Python into build/site. It needs no built library.
# A broken link or anchor fails it, and so does a page that the README's tables leave out.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

work=$build/site-work
venv=$work/venv
if has_apt; then install_missing doxygen; fi
install_python_packages "$venv" --no-compile -r tools/site/requirements.txt

rm -rf "$work"/{xml,pages,python}
SITE_WORK=$work doxygen tools/site/Doxyfile
"$venv/bin/python" -B tools/site/stage.py "$work"
# The warning is about a later MkDocs than the pinned one.
NO_MKDOCS_2_WARNING=1 "$venv/bin/mkdocs" build --strict \
  --config-file "$work/mkdocs.yml" --site-dir "$(realpath "$build")/site"
echo "Open $build/site/index.html"
