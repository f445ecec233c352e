# shellcheck shell=sh
# shellcheck disable=SC2034
# What the tests of this folder share. Each is run as: SCRIPT CMAKE COMPILER BUILD_FOLDER ...
set -eu

cmake=$1
compiler=$2
build=$3
shift 3
here=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$(dirname "$here")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "$1" >&2
  exit 1
}

# configure PROJECT OPTION... copies one of this folder's projects out of the checkout.
configure() {
  project=$work/$1
  [ -d "$project" ] || cp -R "$here/$1" "$project"
  shift
  "$cmake" -S "$project" -B "$project/build" -DCMAKE_CXX_COMPILER="$compiler" "$@"
}

# check_program PROGRAM OUTPUT
check_program() {
  ldd "$1" | grep libossicle.so | grep -qF "$work" || fail "$1 loads another libossicle"
  output=$("$1")
  [ "$output" = "$2" ] || fail "$1 printed '$output', not '$2'"
}

# What consumer/main.cpp gets from its Map, Zip and Reduce.
results="3 5 350"
