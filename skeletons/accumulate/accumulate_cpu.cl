// One work-item walks a chunk in runs within a row. Each frame is a loop of its own over the run,
// which the compiler turns into vector instructions.

#if OSC_RANK == 1
#define OSC_POSITION(x) (x)
#else
#define OSC_POSITION(x) ((osc_parameter1){x, row, plane})
#endif

// Reads at computed places make long chains, so two vectors go side by side.
#define OSC_FOR_RUN(c) OSC_VECTORS(2) for (ulong c = 0; c < count; ++c)
#define OSC_FOLD(k)                                                                \
  if (frames > k) {                                                                \
    OSC_FOR_RUN(c) cells[c] = osc_function##k(cells[c], OSC_POSITION(column + c)); \
  }

// If a check fails in a run, that is done again cell by cell, which says what it was.
#undef OSC_QUIET
#define OSC_QUIET quiet
#define OSC_EXPLAIN(k) \
  if (frames > k) cell = osc_function##k(cell, OSC_POSITION(column + c));

kernel __attribute__((reqd_work_group_size(1, 1, 1), flatten)) void osc_accumulate(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong frames = frame_count;
  const ulong end = min((get_group_id(0) + 1) * chunk, osc_count);
  for (ulong i = get_group_id(0) * chunk; i < end;) {
    OSC_LOCATE(osc_first + i, rows, columns)
    const ulong count = min(min(end - i, columns - column), (ulong)OSC_RUN);
    global osc_element* own = OSC_AT(osc_element, target) + i;
    // A private copy, which the compiler knows that no frame overlaps.
    osc_element cells[OSC_RUN];
    for (ulong c = 0; c < count; ++c) cells[c] = own[c];
    uint failed = 0;
    {
      uint* const quiet = OSC_CHECKS_QUIETLY ? &failed : 0;
      OSC_EACH_FUNCTION(OSC_FOLD)
    }
    OSC_SCALAR_LOOP for (ulong c = 0; failed && c < count; ++c) {
      uint* const quiet = 0;
      osc_element cell = own[c];
      OSC_EACH_FUNCTION(OSC_EXPLAIN)
    }
    for (ulong c = 0; c < count; ++c) own[c] = cells[c];
    i += count;
  }
}
