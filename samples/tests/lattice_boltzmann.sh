#!/usr/bin/env bash
# lattice_boltzmann.sh LATTICE_BOLTZMANN IMAGE_STATS: checks the files that a run writes.
set -euxo pipefail
flow=$1
table=$(realpath "$(dirname "$0")/texts/cavity_spreadsheet.csv")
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

# A run that fails leaves the older files as they were, and nothing else.
fails() { # MESSAGE ARGUMENT...
  local before status=0 errors
  before=$(find . -type f -exec cksum {} + | sort)
  errors=$("$flow" "${@:2}" --output wake.vtk 2>&1) || status=$?
  [[ $status != 0 ]]
  grep -q "$1" <<<"$errors"
  [[ $(find . -type f -exec cksum {} + | sort) == "$before" ]]
}
fails "unstable by step .* try --size [0-9]* or --reynolds [0-9]" \
  --size 16 --reynolds 100000 --steps 5000 --frames 200
cp "$table" table.csv
fails "no file was written" --size 10 --steps 2 --frames 2 --reynolds 400 --reference table.csv
ln -sf /dev/full wake-0003.png
fails "wake-0003.png: No space left" --size 10 --steps 3 --frames 3
ln -sf table.csv wake-0003.png
fails "will not overwrite the input table.csv" --size 10 --steps 3 --frames 3 --reference table.csv
