#!/usr/bin/env bash
# Builds a project that uses ossicle_check_sources, in a folder with spaces and accents.
# Usage: check_sources.sh CMAKE GENERATOR COMMAND MODULE
set -euo pipefail
cmake=$1 generator=$2 command=$3 module=$4

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/mon été/my headers"
cd "$scratch/mon été"

cat > CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(Checked LANGUAGES NONE)
add_executable(Ossicle::command IMPORTED)
set_target_properties(Ossicle::command PROPERTIES IMPORTED_LOCATION "${command}")
include("${module}")
add_custom_target(app ALL)
ossicle_check_sources(app "my blur.cl" ENTRY blur DEFINES "GAIN=(1 + 2)" INCLUDE_DIRS "my headers"
                      STRUCTS body.h OPTIONS -Werror)
ossicle_check_sources(app move.cl SNIPPET)
END
printf '#include <taps.h>\nfloat blur(Body b) { return GAIN * TAPS * b.mass; }\n' > "my blur.cl"
echo '#define TAPS 3' > "my headers/taps.h"
echo 'typedef struct { float mass; } Body;' > body.h
echo 'void func(real3* P) { *P += 1; }' > move.cl

build() { "$cmake" --build build > log 2>&1; }
fail() {
  cat log
  echo "FAILED: $1"
  exit 1
}

# Replaces text in a file, expects the build to fail twice with the message, and repairs the file.
break_with() {
  local file=$1 edit=$2 message=$3
  cp "$file" saved
  sleep 0.1
  sed -i "$edit" "$file"
  for _ in 1 2; do
    if build; then fail "a mistake in $file went unnoticed"; fi
    grep -q "$message" log || fail "no \"$message\""
  done
  cp saved "$file"
  build || fail "the build still fails after $file is repaired"
}

"$cmake" -S . -B build -G "$generator" "-Dcommand=$command" "-Dmodule=$module" > log
build || fail "right sources fail the build"
build
if grep -q Checking log; then fail "unchanged sources are checked again"; fi

break_with "my blur.cl" s/b.mass/b.mas/ "my blur.cl:2:.*: error: no member named 'mas'"
break_with "my headers/taps.h" s/TAPS/TAP/ "error: use of undeclared identifier 'TAPS'"
break_with body.h s/mass/weight/ "error: no member named 'mass'"
break_with move.cl 's/+= 1/+= v/' "move.cl:1:.*: error: "
