#!/usr/bin/env bash
# Builds the targets of tests/fuzz with libFuzzer and sanitizers, and runs each for a while.
#
#   tools/fuzz.sh [SECONDS [TARGET...]]
#
# A finding lands in build/fuzz/findings. Once it is mended, it belongs in tests/fuzz/corpus.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]} > 0)) || mapfile -t targets < <(ls "$root/tests/fuzz/corpus")

clang=clang
if has_apt; then
  choose_package clang-{19,18,20}
  clang=$chosen
fi
install_dependencies "${sample_packages[@]}" libgtest-dev "$clang" "libclang-rt-${clang#clang-}-dev"

build=$build/fuzz
flags='-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function'
CC=$clang CXX=${clang/clang/clang++} configure -DCMAKE_BUILD_TYPE=None -DOSSICLE_BUILD_BENCH=OFF \
  -DCMAKE_CXX_FLAGS="$flags -fno-sanitize-recover=all" -DOSSICLE_MPI=OFF
cmake --build "$build" --parallel "$jobs" --target ossicle-fuzz

# shellcheck source=tests/sanitizers/options.sh
source "$root/tests/sanitizers/options.sh"
status=0
for target in "${targets[@]}"; do
  mkdir -p "$build/corpus/$target" "$build/findings"
  OSSICLE_FUZZ_TARGET=$target "$build/tests/ossicle-fuzz" -max_total_time="$seconds" -max_len=4096 \
    -timeout=20 -rss_limit_mb=4096 -artifact_prefix="$build/findings/$target-" \
    "$build/corpus/$target" "$root/tests/fuzz/corpus/$target" || status=1
done
exit "$status"
