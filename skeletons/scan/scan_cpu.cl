// Only whole lines of the cache gain by going past it.
#define OSC_FILLS_LINES (OSC_PACK * sizeof(osc_element) % 64 == 0)

// One work-item scans a share. Only one step a pack waits for the pack before, unless
// OSC_IS_QUICK says that waiting costs less than twice as many steps.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_scan(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
#if OSC_PASSES_ON
  volatile global uint* const all_states = OSC_AT(uint, states);
  const ulong own = get_num_groups(0) > 1 ? atomic_inc(all_states) : 0;
  osc_prefix prefix = osc_first_prefix(OSC_ARGUMENTS, OSC_AT(osc_element, carries), has_carry, 0);
  if (get_num_groups(0) > 1) {
    const osc_shares shares = {all_states + 1, OSC_AT(osc_element, totals), share};
    prefix = osc_pass_on(OSC_ARGUMENTS, &shares, own, prefix);
  }
#else
  const ulong own = get_group_id(0);
  osc_prefix prefix = osc_first_prefix(OSC_ARGUMENTS, OSC_AT(osc_element, carries), has_carry, own);
#endif
  ulong i = own * share;
  const ulong end = min(i + share, osc_count);
#if OSC_PACK > 1
  for (; i + OSC_PACK <= end; i += OSC_PACK) {
    osc_pack pack;
    // With OSC_PASSES_ON this share is in the cache, and the next that is free lies further on.
    OSC_PREFETCH_INPUTS(i + (OSC_PASSES_ON ? threads * share : 0), OSC_AHEAD_FAR)
#if OSC_IN_VECTORS
    osc_load_pack(i, pack.item);
    OSC_SCAN_VECTOR(osc_element, osc_function, pack.item, prefix, OSC_HAS_START, 0)
#else
    if (OSC_IS_QUICK && prefix.exists) {
      OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
        const osc_element next = osc_function(prefix.total, osc_load(i + k));
        pack.item[k] = OSC_HAS_START ? prefix.total : next;
        if (!OSC_FILLS_LINES) osc_store(i + k, pack.item[k]);
        prefix.total = next;
      }
      if (OSC_FILLS_LINES) osc_write_pack(OSC_ARGUMENTS, &pack, i, OSC_PACK, true);
      continue;
    }
    // Loading them one by one keeps them in registers.
    osc_element running[OSC_PACK];
    osc_read_pack(OSC_ARGUMENTS, i, running, OSC_PACK, false);
    osc_scan_pack(OSC_ARGUMENTS, running, OSC_PACK);
    if (prefix.exists) {
      osc_finish_pack(OSC_ARGUMENTS, (osc_prefix){prefix.total, true}, running, pack.item,
                      OSC_PACK);
    } else {
      OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) pack.item[k] = running[k];
    }
    prefix = osc_extend(OSC_ARGUMENTS, prefix, running[OSC_PACK - 1]);
#endif
    osc_write_pack(OSC_ARGUMENTS, &pack, i, OSC_PACK, true);
  }
#endif
  OSC_SCALAR_LOOP for (; i < end; ++i) {
    const osc_prefix next = osc_extend(OSC_ARGUMENTS, prefix, osc_load(i));
    osc_store(i, OSC_HAS_START ? prefix.total : next.total);
    prefix = next;
  }
  OSC_END_STREAMING();
  OSC_END_FOLDS(own);
}
