#!/bin/sh
# Compiles each header of SkelCL and pvsutil alone, before its namespace and OpenCL's header,
# and then all of them beside OpenCL's C++ bindings.
#
#   headers.sh COMPILER INCLUDE_FOLDER [FLAG...]
set -eu

compiler=$1
include=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

compile() {
  "$compiler" -std=c++20 -Wall -Wextra -Wpedantic -Werror -DCL_TARGET_OPENCL_VERSION=120 \
    -I"$include" "$@"
}

# Most of the time goes into the one header behind all containers, so the headers that include it
# anyway share one compilation of it.
base=SkelCL/detail/Container.h
echo "#include <$base>" >"$work/base.h"
compile "$@" -x c++-header "$work/base.h" -o "$work/base.h.gch"

for mode in -UNDEBUG -DNDEBUG; do
  compile "$@" "$mode" -fsyntax-only "$(dirname "$0")/implied.cpp"
done

cd "$include"
printf '#define CL_HPP_%s_OPENCL_VERSION 120\n' TARGET MINIMUM >"$work/all.cpp"
printf '#include <CL/opencl.hpp>\nusing namespace cl;\n' >>"$work/all.cpp"
for header in SkelCL/*.h SkelCL/detail/Device*.h SkelCL/detail/Padding.h SkelCL/detail/Util.h pvsutil/*.h; do
  echo "#include <$header>" >>"$work/all.cpp"
  namespace=$(echo "${header%%/*}" | tr '[:upper:]' '[:lower:]')
  printf '#include <%s>\nusing namespace %s;\n#include <CL/cl.h>\n' "$header" "$namespace" \
    >"$work/one.cpp"
  if compile "$@" -MM "$work/one.cpp" | grep -qF "$base"; then
    compile "$@" -fsyntax-only -include "$work/base.h" "$work/one.cpp"
  else
    compile "$@" -fsyntax-only "$work/one.cpp"
  fi
done
compile "$@" -fsyntax-only -include "$work/base.h" "$work/all.cpp"
