#!/usr/bin/env bash
# lattice_boltzmann_ranks.sh LATTICE_BOLTZMANN LAUNCHER...: ranks write the files of one process.
set -euxo pipefail
flow=$1
shift
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

wake=(--scene obstacle --size 30 --reynolds 20 --steps 50 --frames 2)
"$flow" "${wake[@]}" --output alone.vtk
"$@" "$flow" "${wake[@]}" --output ranks.vtk --texture
cmp alone.vtk ranks.vtk
cmp alone-0002.png ranks-0002.png

# Ranks go on from one process's checkpoint, and the other way round.
"$flow" "${wake[@]}" --steps 15 --checkpoint state
"$@" "$flow" "${wake[@]}" --steps 30 --resume state --checkpoint state --checkpoint-every 20
"$flow" "${wake[@]}" --resume state --output resumed.vtk
cmp alone.vtk resumed.vtk

# Only the first rank meets this failure.
if "$@" "$flow" "${wake[@]}" --output no/such/folder.vtk 2>errors; then exit 1; fi
grep -q no/such/folder errors
