# shellcheck shell=bash disable=SC2154 # The caller has `root`.
# Clang's headers poison memory that its libraries, which have no sanitizer, go on to use.
export ASAN_OPTIONS=allow_user_poisoning=0:allocator_may_return_null=1
export LSAN_OPTIONS=suppressions=$root/tests/sanitizers/leaks.txt:print_suppressions=0
export TSAN_OPTIONS=suppressions=$root/tests/sanitizers/threads.txt:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1
