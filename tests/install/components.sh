#!/bin/sh
# Uses each optional component that is named, and asks for those that are not there.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

is_refused() {
  message=$1
  shift
  if configure components "$@" >"$work/log" 2>&1; then fail "CMake accepted $*"; fi
  tr -s ' \n' ' ' <"$work/log" | grep -qF "$message" || fail "$(cat "$work/log")"
}

export CMAKE_PREFIX_PATH="$work/prefix"
"$cmake" --install "$build" --prefix "$work/prefix" --component ossicle >/dev/null
is_refused "is not installed. Install ossicle-mpi" -DWANTED=mpi
is_refused "does not exist. The components are mpi and vdb" -DWANTED=mip

"$cmake" --install "$build" --prefix "$work/prefix" --component ossicle-mpi >/dev/null
for component in "$@"; do
  configure components -DWANTED="$component"
  "$cmake" --build "$project/build"
  check_program "$project/build/$component" 7
done
if [ -e "$work/prefix/include/ossicle/mpi.hpp" ]; then
  is_refused "needs MPI 3 or newer" -DWANTED=mpi -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
fi
