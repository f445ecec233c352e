// One work-item scans a share. Only one step a pack waits for the pack before. Elements are loaded
// one by one, which keeps a pack in registers.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_scan(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  osc_prefix prefix =
      osc_first_prefix(OSC_ARGUMENTS, OSC_AT(osc_element, carries), has_carry, get_group_id(0));
  ulong i = get_group_id(0) * share;
  const ulong end = min(i + share, osc_count);
#if OSC_PACK > 1
  for (; i + OSC_PACK <= end; i += OSC_PACK) {
    osc_element totals[OSC_PACK];
    osc_pack pack;
    OSC_PREFETCH_INPUTS(i, OSC_AHEAD_FAR)
    osc_read_pack(OSC_ARGUMENTS, i, totals, OSC_PACK, false);
    osc_scan_pack(OSC_ARGUMENTS, totals, OSC_PACK);
    if (prefix.exists) {
      osc_finish_pack(OSC_ARGUMENTS, (osc_prefix){prefix.total, true}, totals, pack.item, OSC_PACK);
    } else {
      OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) pack.item[k] = totals[k];
    }
    prefix = osc_extend(OSC_ARGUMENTS, prefix, totals[OSC_PACK - 1]);
    osc_write_pack(OSC_ARGUMENTS, &pack, i, OSC_PACK, true);
  }
#endif
  OSC_SCALAR_LOOP for (; i < end; ++i) {
    const osc_prefix next = osc_extend(OSC_ARGUMENTS, prefix, osc_load(i));
    osc_store(i, OSC_HAS_START ? prefix.total : next.total);
    prefix = next;
  }
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
