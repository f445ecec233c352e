// Joins `rows` rows of `bins` entries into one, with `batch` bins for a group. The results go to
// `joined`, or else to `totals`. Without a start value, an empty bin is noted in `lacking`.

// A CPU reads each row of a batch while it is in the cache.
#define OSC_BATCH (OSC_GROUP == 1 ? OSC_CPU_BATCH : 1)

OSC_KERNEL osc_join_bins(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong bin = get_group_id(0) * OSC_BATCH;
  const uint count = min(bins - bin, (ulong)OSC_BATCH);
  global const osc_stored_entry* column = OSC_AT(osc_stored_entry, entries) + bin;
  osc_entry all[OSC_BATCH];
  OSC_SCALAR_LOOP for (uint k = 0; k < OSC_BATCH; ++k) all[k] = osc_no_entry();
#if OSC_GROUP == 1
  for (ulong row = 0; row < rows; ++row) {
    OSC_SCALAR_LOOP for (uint k = 0; k < count; ++k) all[k] =
        osc_join(all[k], column[row * bins + k].entry);
  }
#else
  local osc_entry shared[OSC_SHARED_ENTRIES];
  OSC_JOIN_OWN_STRETCH(own, column, rows, bins)
  osc_scan_entries(OSC_ARGUMENTS, own, all, shared);
#endif

  OSC_SCALAR_LOOP for (uint k = get_local_id(0); k < count; k += OSC_GROUP) {
    if (joined != 0) {
      OSC_AT(osc_stored_entry, joined)[bin + k].entry = all[k];
    } else if ((all[k].state & OSC_ABSENT) == 0) {
      OSC_AT(osc_element, totals)[bin + k] = osc_from_start(all[k].total);
    } else {
#if OSC_HAS_START
      OSC_AT(osc_element, totals)[bin + k] = osc_start;
#else
      atomic_max(OSC_AT(uint, lacking), (uint)(bins - bin - k));
#endif
    }
  }
}
