#!/usr/bin/env bash
# Runs the tests on Intel's CPU runtime, which it installs in the build folder. That driver shares no
# code with PoCL beyond LLVM, so it shows what works only by luck.
#
#   tools/other_driver.sh [all]
#
# Without `all` it takes the quick part. Run tools/test.sh first: it builds the tests.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

filter='*KernelShapes.*:Checked*:Processes.*'
[[ ${1:-} != all ]] || filter='-*LargeSizes.*:Soak.*:Cluster*'

if [[ $(uname -m) != x86_64 ]]; then
  echo "Intel's CPU runtime runs only on x86-64, so there is no second driver to test."
  exit
fi
driver=$build/intel
install_python_packages "$driver" intel-{opencl,cmplr-lib}-rt==2026.2.1
mkdir -p "$driver/vendors"
echo "$driver/lib/libintelocl.so" >"$driver/vendors/intel.icd"

export OCL_ICD_VENDORS=$driver/vendors OSSICLE_CACHE_DIR=off OSSICLE_TUNING=off
export CL_CONFIG_TBB_DLL_PATH=$driver/lib
run_in_shards "$build/tests/ossicle-tests" "$filter"
