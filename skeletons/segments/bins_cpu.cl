// One work-item folds a share into its row of entries.
OSC_KERNEL osc_fold_bins(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  global osc_stored_entry* row = OSC_AT(osc_stored_entry, entries) + get_group_id(0) * bins;
  OSC_SCALAR_LOOP for (ulong bin = 0; bin < bins; ++bin) row[bin].entry = osc_no_entry();
  const ulong begin = get_group_id(0) * share, end = min(begin + share, osc_count);
  OSC_SCALAR_LOOP for (ulong i = begin; i < end; ++i) {
    const osc_inputs record = osc_load(i);
    if ((ulong)OSC_INPUT(record, 0) >= bins) continue;
    global osc_entry* own = &row[(ulong)OSC_INPUT(record, 0)].entry;
    if (own->state == OSC_ABSENT) {
      *own = (osc_entry){OSC_INPUT(record, 1), 0};
    } else {
      own->total = osc_function(own->total, OSC_INPUT(record, 1));
    }
  }
}
