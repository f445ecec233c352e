#!/bin/sh
# Installs a build, moves the prefix, and builds and runs a user's programs against it, with
# find_package and with pkg-config.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"
prefix=$work/moved

"$cmake" --install "$build" --prefix "$work/first" >/dev/null
mv "$work/first" "$prefix"

if grep -rIlF -e "$work/first" -e "$build" -e "$root" "$prefix"; then
  fail "these installed files name the first prefix, the build or the sources"
fi

# Drivers load LLVMs of their own, and a user's machine may have no Clang.
library=$(find "$prefix" -name libossicle.so)
if nm -DC --defined-only "$library" | grep -E ' (clang|llvm)::| LLVM[A-Z]'; then
  fail "the library exports symbols of Clang or LLVM"
fi
if ldd "$library" | grep -E '^\s*(libclang|libLLVM|libmpi)'; then
  fail "the library needs Clang, LLVM or MPI at run time"
fi

if [ "${1:-}" = samples ]; then
  ldd "$prefix/bin/ossicle-pagerank" | grep -qF "$prefix" || fail "a sample loads another libossicle"
  "$prefix/bin/ossicle-image_stats" "$root/samples/tests/images/grey.png" | grep -q mean ||
    fail "an installed sample does not run"
fi

configure consumer -DCMAKE_PREFIX_PATH="$prefix"
"$cmake" --build "$project/build"
check_program "$project/build/consumer" "$results"
check_program "$project/build/embedding" "3 5"
check_program "$project/build/from_skelcl" "3 5"

PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name ossicle.pc)")
export PKG_CONFIG_PATH
flags=$(pkg-config --cflags --libs ossicle)
# shellcheck disable=SC2086 # The flags are separate words.
"$compiler" -std=c++20 -Wall -Wextra -Wpedantic -Werror -DOPENCL_FIRST "$project/main.cpp" \
  $flags -Wl,-rpath,"$(dirname "$library")" -o "$work/with_pkg_config"
check_program "$work/with_pkg_config" "$results"
