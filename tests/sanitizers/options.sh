# shellcheck shell=bash disable=SC2154 # The caller has `root`.
# Clang's headers poison memory that its libraries, which have no sanitizer, go on to use.
export ASAN_OPTIONS=allow_user_poisoning=0:allocator_may_return_null=1
# GCC 12 takes the extent of a driver's thread-local block from a header that glibc no longer writes,
# if the block happens to lie 16 bytes into a page. The search for leaks then crashes.
ASAN_OPTIONS+=:intercept_tls_get_addr=0
export LSAN_OPTIONS=suppressions=$root/tests/sanitizers/leaks.txt:print_suppressions=0
export TSAN_OPTIONS=suppressions=$root/tests/sanitizers/threads.txt:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1
