#!/usr/bin/env bash
# Installs what is missing, builds the library, the command and the samples, and runs the samples.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_dependencies "${sample_packages[@]}"
# A folder that already has the tests keeps them.
[[ -f $build/CMakeCache.txt ]] || configure -DOSSICLE_BUILD_TESTS=OFF -DOSSICLE_BUILD_BENCH=OFF
configure -DOSSICLE_BUILD_SAMPLES=ON -DOSSICLE_BUILD_COMMAND=ON
cmake --build "$build" --parallel "$jobs" --target ossicle-samples ossicle-command

show() {
  printf '\n$ %s\n' "$*"
  "$build/samples/$1" "${@:2}"
}

mkdir -p "$build/demo"
cd "$build/demo"
show saxpy
show dot_product
show mandelbrot --output mandelbrot.png
show mandelbrot --output coarse.png --iterations 100
show image_stats mandelbrot.png coarse.png
show gaussian_blur --output blurred.png mandelbrot.png
show canny --output edges.png mandelbrot.png
show heat --output heat.png
show game_of_life --output life.png
show matrix_multiply
show nbody
show word_count "$root/README.md"
show group_by
show skelcl_dot_product
show conjugate_gradient
show monte_carlo
show particles --output particles
show laminography --phantom --tilt 60 --output phantom.tif
show lattice_boltzmann --scene obstacle --size 60 --frames 2 --output flow.vtk
printf '\nThe pictures are in %s, the programs in %s.\n' "$build/demo" "$build/samples"
