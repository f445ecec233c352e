#!/bin/sh
# Installs a build, moves the prefix, and builds and runs a user's program against it, once with
# find_package and once with pkg-config.
#
#   check.sh CMAKE COMPILER BUILD_FOLDER
set -eu

cmake=$1
compiler=$2
build=$3
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/moved

fail() {
  echo "$1" >&2
  exit 1
}

check_program() {
  ldd "$1" | grep -qF "$prefix" || fail "$1 does not load the installed library"
  output=$("$1")
  [ "$output" = "3 5" ] || fail "$1 printed '$output', not '3 5'"
}

"$cmake" --install "$build" --prefix "$work/first" >/dev/null
mv "$work/first" "$prefix"

if grep -rIlF -e "$work/first" -e "$build" -e "$(dirname "$(dirname "$here")")" "$prefix"; then
  fail "these installed files name the first prefix, the build or the sources"
fi

# Drivers load LLVMs of their own, and a user's machine may have no Clang.
library=$(find "$prefix" -name libossicle.so)
if nm -DC --defined-only "$library" | grep -E ' (clang|llvm)::| LLVM[A-Z]'; then
  fail "the library exports symbols of Clang or LLVM"
fi
if readelf -d "$library" | grep -E 'NEEDED.*(libclang|libLLVM)'; then
  fail "the library needs Clang or LLVM at run time"
fi

"$cmake" -S "$here/consumer" -B "$work/cmake" -DCMAKE_PREFIX_PATH="$prefix" \
  -DCMAKE_CXX_COMPILER="$compiler"
"$cmake" --build "$work/cmake"
check_program "$work/cmake/consumer"
check_program "$work/cmake/embedding"
check_program "$work/cmake/from_skelcl"

PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name ossicle.pc)")
export PKG_CONFIG_PATH
flags=$(pkg-config --cflags --libs ossicle)
# shellcheck disable=SC2086 # The flags are separate words.
"$compiler" -std=c++20 -Wall -Wextra -Wpedantic -Werror -DOPENCL_FIRST "$here/consumer/main.cpp" \
  $flags -Wl,-rpath,"$(dirname "$library")" -o "$work/consumer"
check_program "$work/consumer"
