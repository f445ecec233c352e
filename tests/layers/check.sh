#!/bin/bash
# Checks that code calls downward only, without cycles, and that each outside library stays in its
# layer.
#
#   check.sh ROOT
set -euo pipefail
cd "$1"
status=0

# forbid WHAT PATTERN PATH...: no file under the paths includes a header that matches.
forbid() {
  local found=0
  grep -rnE "^ *# *include *[<\"]($2)" "${@:3}" || found=$?
  ((found == 1)) && return
  echo "These must not include $1."
  status=1
}

# The names of the layers and skeletons that do not match, as a pattern.
all_but() { basename -a lib/*/ skeletons/*/ | grep -vxE "$1" | paste -sd '|'; }

declare -A below=(
  [support]=support
  [rewriter]=support
  [runtime]=support
  [storage]='runtime|support'
  [tuning]='runtime|rewriter|support'
  [npy]='support'
  [cluster]=cluster
)
lower='storage|runtime|rewriter|support'
for layer in function value ir codegen launch ranks schedule; do
  below[$layer]=$lower
  lower="$layer|$lower"
done
below[front]="tuning|$lower"

for folder in lib/*/; do
  layer=$(basename "$folder")
  forbid "a layer that is not below $layer" "($(all_but "$layer|${below[$layer]}"))/" "$folder"
  [[ $layer == rewriter ]] || forbid Clang 'clang/|llvm/' "$folder"
  [[ $layer == runtime ]] || forbid OpenCL 'CL/|runtime/(opencl|hardware|queue)\.hpp' "$folder"
  [[ $layer == cluster ]] || forbid MPI 'mpi\.h|ossicle/mpi\.hpp' "$folder"
done
for folder in skeletons/*/; do
  siblings=$(basename -a skeletons/*/ | grep -vxE "common|$(basename "$folder")" | paste -sd '|')
  forbid "another skeleton" "($siblings)/" "$folder"
done

# A header and its .cpp count as one.
for folder in lib/{function,value,ir,codegen,launch,ranks,schedule,front} skeletons/*/; do
  (grep -roE "^#include \"$(basename "$folder")/[a-z_/]+" "$folder" || true) |
    sed -E 's|^[a-z]+/([a-z_/]+)\.[a-z]+:#include "|\1 |' | tsort > /dev/null && continue
  echo "The files of $folder include each other."
  status=1
done
forbid "the front or an outside library" \
  'front/|cluster/|clang/|llvm/|CL/|runtime/(opencl|hardware|queue)\.hpp|mpi\.h' skeletons
forbid "more than the public headers and lib/support" "($(all_but support))/" \
  skeletons/*/registration.cpp
forbid "the library's insides, Clang or OpenCL" "($(all_but none))/|clang/|llvm/|CL/" include
forbid MPI 'mpi\.h|ossicle/mpi\.hpp' include --exclude=mpi.hpp
forbid "more than the public interface" "($(all_but 'common|support'))/|ossicle/detail/" samples
exit "$status"
