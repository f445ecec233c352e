// One work-item feeds a `share` to the folds. It keeps the lanes itself, and so in registers.

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_reduce(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  ulong i = get_group_id(0) * share;
  const ulong end = min(i + share, osc_count);
  while (i + OSC_PACK <= end) {
    const ulong last = min(i + OSC_BLOCK_PACKS * OSC_PACK, end) - OSC_PACK;
    osc_operands lanes, pack;
    osc_load_operands(OSC_ARGUMENTS, i, &lanes);
    osc_take_in_order(OSC_ARGUMENTS, &lanes);
    for (i += OSC_PACK; i <= last; i += OSC_PACK) {
      // Asking for all lines of a long pack at once would only stall.
      if (OSC_LEFT_OVER == OSC_PACK) {
        OSC_PREFETCH_INPUTS(i, OSC_AHEAD_FAR)
      }
      osc_load_operands(OSC_ARGUMENTS, i, &pack);
      osc_take_in_order(OSC_ARGUMENTS, &pack);
      osc_extend_lanes(OSC_ARGUMENTS, &lanes, &pack);
    }
    osc_end_lanes(OSC_ARGUMENTS, &lanes);
    osc_end_block(OSC_ARGUMENTS);
  }
  OSC_SCALAR_LOOP for (; OSC_PACK > 1 && i < end; ++i) osc_load(i);
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
