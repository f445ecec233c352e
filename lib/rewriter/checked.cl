// How the prelude's own functions check an index. `check_prelude` replaces the calls of those with
// no work; in an unchecked source they stay as they are.

//: osc_check
__attribute__((always_inline)) bool osc_check(bool holds, uint kind, long index, long size) {
  return true;
}

//: osc_check_axis
__attribute__((always_inline)) bool osc_check_axis(long index, long size, uint kind) {
  return true;
}

//: osc_check_passed
// Whether every check has so far. After one that failed, nothing more is written.
__attribute__((always_inline)) bool osc_check_passed(void) { return true; }

//: osc_check_index osc_check_axis
__attribute__((always_inline)) bool osc_check_index(long index, long size, uint kind) {
  return osc_check_axis(index, size, kind);
}

//: osc_check_offset
__attribute__((always_inline)) void osc_check_offset(int offset, int before, int after, uint kind) {
}

//: osc_require_fit osc_check
// For a snippet's stores. Messages call the container what the argument is called.
__attribute__((always_inline)) void osc_require_fit(bool fits) { osc_check(fits, 9, 0, 0); }
