# shellcheck shell=bash
# What the scripts share: installing the dependencies and building. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${OSSICLE_BUILD_DIR:-$root/build}
export jobs
jobs=$(getconf _NPROCESSORS_ONLN)

# What the samples and the optional components need.
# shellcheck disable=SC2034
sample_packages=(libgraphicsmagick1-dev libtiff-dev libhdf5-dev libglfw3-dev libopengl-dev
  libnanovdb-dev libopenmpi-dev openmpi-bin)

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

has_apt() { command -v apt-get >/dev/null; }

apt_get() {
  local as_root=()
  [[ $EUID == 0 ]] || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
}

refresh_package_lists() {
  [[ -n ${lists_are_fresh:-} ]] || apt_get update >&2
  lists_are_fresh=yes
}

# Sets `chosen` to the first of these packages that is installed, else the first that is offered.
choose_package() {
  for chosen in "$@"; do
    if is_installed "$chosen"; then return; fi
  done
  refresh_package_lists
  for chosen in "$@"; do
    if [[ $(LC_ALL=C apt-cache policy "$chosen") =~ Candidate:\ [0-9] ]]; then return; fi
  done
  echo "This system offers none of: $*. Ossicle needs Debian 12, Ubuntu 24.04 or newer." >&2
  exit 1
}

install_missing() {
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}"
  refresh_package_lists
  apt_get install --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs what the library needs, and the further packages that are named.
install_dependencies() {
  if ! has_apt; then
    cat <<END
This is not Debian or Ubuntu, so nothing is installed for you. The build needs:
  a C++20 compiler, CMake 3.22 and Ninja
  Clang and LLVM 15 to 20, with their headers and static libraries
  Boost 1.81 or newer, with JSON and Program_options, xxHash (header) and libzip
  the OpenCL ICD loader, headers and OpenCL-CLHPP, and a driver such as PoCL
  the equivalents of Debian's $*
END
    return
  fi
  choose_package libclang-{15,18,16,17,19,20}-dev
  local clang=${chosen//[^0-9]/}
  choose_package libboost1.{81,83,88,89,90}-dev
  install_missing g++ cmake ninja-build "libclang-$clang-dev" "llvm-$clang-dev" "$chosen" \
    "libboost-"{json,program-options}"${chosen#libboost}" \
    zlib1g-dev libzstd-dev libncurses-dev libxxhash-dev libzip-dev \
    ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd "$@"
}

# Makes a virtual environment in the folder that is named first, and passes the rest on to pip.
install_python_packages() {
  local venv=$1 python=python3
  shift
  # The system's Python is the one that has python3-venv.
  if has_apt; then
    install_missing python3-venv
    python=/usr/bin/python3
  fi
  [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# Runs the tests of a GoogleTest program that match a filter, on all cores. A third argument gives
# each core so many processes, one after the other.
run_in_shards() {
  local shards=$((jobs * ${3:-1}))
  seq 0 $((shards - 1)) | xargs -P "$jobs" -I @ env GTEST_TOTAL_SHARDS="$shards" GTEST_SHARD_INDEX=@ \
    "$1" --gtest_brief=1 --gtest_filter="$2"
}

# Passes its arguments on to CMake.
configure() {
  local generator=()
  [[ -f $build/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S "$root" -B "$build" "${generator[@]}" --log-level=WARNING "$@"
}
