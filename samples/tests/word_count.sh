#!/bin/sh
# Fails unless word_count agrees with the standard tools on the files, one after another.
#
#   word_count.sh WORD_COUNT FILE...
set -eu
export LC_ALL=C

program=$1
shift
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

cat "$@" >"$folder/text"
tr -s '[:space:]' '\n' <"$folder/text" | grep . | sort | uniq -c | sort -s -k1,1nr >"$folder/expected"
"$program" --top 0 "$folder/text" >"$folder/found"
sed 1d "$folder/found" | diff -b "$folder/expected" -
