#!/usr/bin/env bash
# particles.sh PARTICLES FOLDER: checks that a run that fails leaves every file as it was.
set -euxo pipefail
particles=$1
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cp "$2/fall.cl" "$2/fall.json" "$folder"
cd "$folder"
echo '#include "fall.cl"' >main.cl
echo old >p-1.png

for target in /dev/full fall.json main.cl fall.cl; do
  ln -sf "$target" p-2.png
  before=$(find . -type f -exec cksum {} + | sort)
  status=0
  errors=$("$particles" --snippet main.cl --bindings fall.json --pictures 2 --steps 1 --side 32 \
    --output p 2>&1) || status=$?
  if [[ $target == /dev/full ]]; then
    [[ $status == 1 && $errors == *"p-2.png: No space left"* ]]
  else
    [[ $status == 2 && $errors == *"will not overwrite the input "*"$target"* ]]
  fi
  [[ $(find . -type f -exec cksum {} + | sort) == "$before" ]]
done
