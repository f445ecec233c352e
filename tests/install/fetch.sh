#!/bin/sh
# Builds a user's program that fetches Ossicle from a git repository. No build type is set, so
# nothing is optimised.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

# The working tree as it is, which may have changes or come from an archive.
git init --quiet --bare --initial-branch=main "$work/ossicle.git"
record() {
  git -C "$root" --git-dir="$work/ossicle.git" --work-tree=. -c commit.gpgsign=false \
    -c user.name=test -c user.email= "$@"
}
record add CMakeLists.txt cmake include lib samples skeletons tests tools
record commit --quiet --no-verify --message="Record the working tree"

cp -R "$here/consumer" "$work"
configure parent -DOSSICLE_URL="file://$work/ossicle.git" "$@"
for file in compile_commands.json CPackConfig.cmake _deps/ossicle-build/CTestTestfile.cmake; do
  [ ! -e "$project/build/$file" ] || fail "Ossicle gave its parent $file"
done
"$cmake" --build "$project/build" --target consumer --parallel "$(getconf _NPROCESSORS_ONLN)" \
  >"$work/log" 2>&1 || fail "$(cat "$work/log")"
check_program "$project/build/consumer" "$results"
