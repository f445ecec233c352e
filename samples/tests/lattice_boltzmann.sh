#!/usr/bin/env bash
# lattice_boltzmann.sh LATTICE_BOLTZMANN IMAGE_STATS: checks the files that a run writes.
set -euxo pipefail
flow=$1
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# 12 x 12 cells, of which only the fluid's top row moves after one step.
"$flow" --size 10 --steps 1 --output one.vtk
grep -aqx "DIMENSIONS 12 12 1" one.vtk
number_at() { # HEADING FORMAT BYTES: the number that far into an array
  local heading
  heading=$(grep -abx "$1" one.vtk | cut -d: -f1)
  od -An --endian=big -t "$2" -N "${2:1}" -j $((heading + ${#1} + 1 + $3)) one.vtk | tr -d ' '
}
cell=$((10 * 12 + 5))
[[ $(number_at "LOOKUP_TABLE default" f4 $((4 * cell))) == 1 ]]
[[ $(number_at "VECTORS velocity float" f4 $((12 * cell))) == 0.033333* ]]
[[ $(number_at "material 1 144 unsigned_char" u1 $cell) == 1 ]]
[[ $(number_at "material 1 144 unsigned_char" u1 $((cell + 12))) == 3 ]]

"$flow" --scene obstacle --size 30 --reynolds 20 --steps 50 --frames 3 --output wake.vtk
[[ $(echo wake-*) == "wake-0001.png wake-0002.png wake-0003.png" ]]
[[ $("$2" wake-0003.png) == *"610 x 160"* ]]
"$flow" --scene obstacle --size 30 --reynolds 20 --steps 50 --frames 0 --output same.vtk --texture
cmp wake.vtk same.vtk

# An unstable run leaves the older file as it was, and nothing else.
status=0
"$flow" --size 16 --reynolds 100000 --steps 5000 --frames 1 --output same.vtk 2>errors || status=$?
[[ $status == 1 ]]
grep -q "unstable by step .* try --size [0-9]* or --reynolds [0-9]" errors
cmp wake.vtk same.vtk
[[ $(find . -name '*same*') == ./same.vtk ]]
