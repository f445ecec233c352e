#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake.
# The tests on more than 2^32 elements need 9 GiB: run them with `ctest --test-dir build -L large`.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_dependencies "${sample_packages[@]}" dpkg-dev file git libclblast-dev libegl-dev libegl-mesa0 \
  libgl1-mesa-dri libgtest-dev make oclgrind pkg-config python3-dev python3-numpy xauth xdotool xvfb
install_python_packages "$build/python-venv" -r "$root/python/requirements.txt" \
  -r "$root/samples/tests/requirements.txt"
configure -DOSSICLE_BUILD_TESTS=ON -DOSSICLE_BUILD_SAMPLES=ON -DOSSICLE_BUILD_BENCH=ON \
  -DOSSICLE_BUILD_COMMAND=ON -DOSSICLE_BUILD_PYTHON=ON \
  -DPython_EXECUTABLE="$build/python-venv/bin/python" "$@"
cmake --build "$build" --parallel "$jobs"
ctest --test-dir "$build" --parallel "$jobs" --label-exclude large --output-on-failure
