#!/usr/bin/env bash
# Builds the library and its tests with sanitizers, in a folder of their own, and runs them.
#
#   tools/sanitize.sh address|thread [all]
#
# `address` includes UndefinedBehaviorSanitizer and the search for leaks. Without `all` it takes the
# quick part. Run tools/test.sh first: it installs the packages, and its kernels are used again.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

case ${1:-} in
  address)
    flags='-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all'
    files='faults/|runtime/thread|containers/(slice|borrow|lifetime|span)|checks/results|sources/(language|error)'
    ;;
  thread)
    flags='-fsanitize=thread'
    files='runtime/thread'
    ;;
  *)
    echo "Usage: $0 address|thread [all]" >&2
    exit 2
    ;;
esac
turns=1
if [[ ${2:-} == all ]]; then
  files=''
  # A sanitizer keeps every stack that it has seen, which over many tests would fill the memory.
  turns=12
fi

export POCL_CACHE_DIR=$build/tests/cache/pocl OSSICLE_CACHE_DIR=off OSSICLE_TEST_SANITIZED=1
build=$build/sanitize/$1
configure -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$flags -g1" -DOSSICLE_ONLY="$files" \
  -DOSSICLE_BUILD_SAMPLES=OFF -DOSSICLE_BUILD_BENCH=OFF -DOSSICLE_BUILD_COMMAND=OFF -DOSSICLE_MPI=OFF
cmake --build "$build" --parallel "$jobs" --target ossicle-tests

# shellcheck source=tests/sanitizers/options.sh
source "$root/tests/sanitizers/options.sh"
run_in_shards "$build/tests/ossicle-tests" '-*LargeSizes.*:Soak.*' "$turns"
