#!/usr/bin/env bash
# Compiles and runs the examples of the manual's pages, each page in an empty folder.
#
#   check.sh SETTINGS [PAGE...]
#
# SETTINGS is the folder `tests/manual` of a build.
# shellcheck disable=SC2317 # The steps of a page call the functions.
set -euo pipefail

settings=$(cd "$1" && pwd)
shift
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

compiler='' features='' launcher=() mpirun=()
# shellcheck source=/dev/null
source "$settings/settings.sh"
export XDG_CACHE_HOME=$work/cache XDG_CONFIG_HOME=$work/config XDG_DATA_HOME=$work/data
unset OSSICLE_TUNING

compile() { "$compiler" "$work/$1.cpp" -o "$work/$1" "@$settings/flags" "${@:2}"; }

# In the page, `...` stands for any text.
prints_what_the_page_shows() {
  local shown printed
  shown=$(sed -E 's/ +$//; s/[][\\*?(]/\\&/g; s/\.\.\./*/g' "$work/$1.expected")
  printed=$(sed -E 's/ +$//' "$work/$1.printed")
  # shellcheck disable=SC2053 # It is a pattern.
  [[ $printed == $shown ]]
}

run() {
  local name=$1 status=0
  "${@:2}" >"$work/$name.printed" 2>&1 </dev/null || status=$?
  if ((status != 0)); then
    echo "$name ended with status $status:"
    cat "$work/$name.printed"
    exit 1
  fi
  if [[ -f $work/$name.expected ]] && ! prints_what_the_page_shows "$name"; then
    diff -u --label "$name shows" --label "it prints" "$work/$name".{expected,printed}
    exit 1
  fi
  echo "ran $name"
}

# The steps that extract.awk writes.
save() { mkdir -p "$(dirname "$2")" && cp "$work/$1" "$2"; }
skip() { echo "not run: $1"; }
on_ranks() { launcher=("${mpirun[@]}"); }
fragments() { run "$1" "${launcher[@]}" "$work/fragments" "$1"; }
commands() { run "$1" bash -e "$work/$1"; }
program() {
  compile "$1"
  run "$1" "${launcher[@]}" "$work/$1"
}

cd "$here/../.."
(($# > 0)) || set -- README.md docs/*.md
awk -v out="$work" -v features="$features" -f "$here/extract.awk" "$@"
[[ ! -f $work/fragments.cpp ]] || compile fragments -I"$here/.." -Wno-unused

status=0
for steps in "$work"/*.steps; do
  mkdir "$steps.folder"
  set +e  # a page that fails does not hide the next
  (
    set -e
    cd "$steps.folder"
    # shellcheck source=/dev/null
    source "$steps"
  )
  status=$((status | $?))
  set -e
done
exit "$status"
