#!/bin/bash
# Checks that code calls downward only, and that each outside library stays in its layer.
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
  [graph]='storage|runtime|rewriter|support'
  [front]='graph|tuning|storage|runtime|rewriter|support'
  [npy]='support'
  [cluster]=cluster
)
for folder in lib/*/; do
  layer=$(basename "$folder")
  forbid "a layer that is not below $layer" "($(all_but "$layer|${below[$layer]}"))/" "$folder"
  [[ $layer == rewriter ]] || forbid Clang 'clang/|llvm/' "$folder"
  [[ $layer == runtime ]] || forbid OpenCL 'CL/|runtime/(opencl|hardware|queue)\.hpp' "$folder"
  [[ $layer == cluster ]] || forbid MPI 'mpi\.h|ossicle/mpi\.hpp' "$folder"
done
forbid "the front or an outside library" \
  'front/|cluster/|clang/|llvm/|CL/|runtime/(opencl|hardware|queue)\.hpp|mpi\.h' skeletons
forbid "more than the public headers and lib/support" "($(all_but support))/" \
  skeletons/*/registration.cpp
forbid "the library's insides, Clang or OpenCL" "($(all_but none))/|clang/|llvm/|CL/" include
forbid MPI 'mpi\.h|ossicle/mpi\.hpp' include --exclude=mpi.hpp
forbid "more than the public interface" "($(all_but 'common|support'))/|ossicle/detail/" samples
exit "$status"
