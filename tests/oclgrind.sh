#!/bin/sh
# Runs the tests under Oclgrind, and fails on any report; Oclgrind itself would still exit with 0.
#
#   oclgrind.sh OCLGRIND COMMAND...
set -eu

oclgrind=$1
shift
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# Oclgrind's device is of every kind, so `cpu` picks it.
export OSSICLE_TEST_DEVICES='cpu;cpu,cpu,cpu'

# Oclgrind starts its log anew for each OpenCL context, so reports are taken from standard error.
status=0
"$oclgrind" --data-races --check-api "$@" 2>"$log" || status=$?
if [ -s "$log" ]; then
  head -n 200 "$log" >&2
  exit 1
fi
exit "$status"
