#!/bin/sh
# Makes the Debian packages, checks what they depend on, and runs a user's program against the
# unpacked ossicle.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

# has PACKAGE FIELD WORD...
has() {
  value=$(dpkg-deb --field "$1" "$2")
  shift 2
  for word in "$@"; do
    echo "$value" | grep -q -- "$word" || fail "'$value' lacks $word"
  done
}

"$(dirname "$cmake")/cpack" --config "$build/CPackConfig.cmake" -B "$work"
core=$(echo "$work"/ossicle_*.deb)
has "$core" Depends libc6 libstdc++6 libopencl1 'libboost-dev (>= 1.81)'
has "$core" Recommends opencl-icd
if dpkg-deb --field "$core" Depends Recommends | grep -E 'mpi|clang|llvm'; then
  fail "the package asks for MPI, Clang or LLVM"
fi
case " $* " in
*" mpi "*) has "$work"/ossicle-mpi_*.deb Depends 'ossicle (= ' 'mpi[a-z]*-dev' ;;
esac
case " $* " in
*" samples "*) has "$work"/ossicle-samples_*.deb Depends 'ossicle (= ' graphicsmagick ;;
esac

dpkg-deb --extract "$core" "$work/root"
for name in LLVM Boost OpenCL-CLHPP OpenCL-Headers xxHash; do
  grep -qF "licences/$name" "$work/root/usr/share/doc/ossicle/copyright" &&
    grep -qi copyright "$work/root/usr/share/doc/ossicle/licences/$name" && continue
  fail "the licence of $name is missing"
done

configure consumer -DCMAKE_PREFIX_PATH="$work/root/usr"
"$cmake" --build "$project/build" --target consumer
check_program "$project/build/consumer" "$results"
