#!/bin/sh
# Checks that the compiler says what to write for each wrong signature of a skeleton.
#
#   check.sh COMPILER [FLAG...]
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each line is a wrong type, and the beginning of its advice.
cat >"$work/cases" <<'END'
ossicle::Map<float(float, float)>|Write Map<R(T)>, with one input. For several
ossicle::Map<float>|Write Map<R(T)>, with one input. For several
ossicle::Zip<float>|Write Zip<R(A, B, ...)>
ossicle::Reduce<float(float, float)>|Write Reduce<T(T)> for `T func(T a, T b)`, without
ossicle::Reduce<double(float)>|convert the elements with a Map first
ossicle::Scan<long(int)>|Write Scan<T(T)> for `T func(T a, T b)`, without
ossicle::Stencil<float>|Write Stencil<R(T, ...)>
ossicle::AllPairs<float(float)>|Write AllPairs<R(A, B)>, with the types
ossicle::Accumulate<float(float)>|Write Accumulate<T(T, Index)>
ossicle::Filter<bool(int)>|Write Filter<T>
ossicle::Unique<bool(int, int)>|Write Unique<T>
ossicle::Sort<bool(int, int)>|Write Sort<T>
ossicle::Histogram<long(float)>|Write Histogram<T>
END

{
  echo '#include <ossicle/ossicle.hpp>'
  sed 's/\(.*\)|.*/static_assert(sizeof(\1) > 0);/' "$work/cases"
} >"$work/wrong.cpp"
if "$@" -std=c++20 -fsyntax-only "$work/wrong.cpp" 2>"$work/messages"; then
  echo "the wrong signatures compile" >&2
  exit 1
fi

grep 'error' "$work/messages" >"$work/errors"
while IFS='|' read -r type advice; do
  if ! grep -qF "$advice" "$work/errors"; then
    cat "$work/messages" >&2
    echo "no advice for $type" >&2
    exit 1
  fi
done <"$work/cases"
