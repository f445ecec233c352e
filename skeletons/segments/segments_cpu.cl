// One work-item walks along a share.
OSC_KERNEL osc_fold_segments(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_segments map = OSC_SEGMENT_MAP;
  const osc_share own = osc_share_of(OSC_ARGUMENTS, map, share);
  osc_entry carry = osc_carry_of(OSC_AT(osc_stored_entry, entries), has_carry);
#if OSC_TAILS
  if (own.tail < own.end) carry = (osc_entry){osc_fold_range(OSC_ARGUMENTS, own.tail, own.end), 0};
  carry.state |= own.restarts ? OSC_RESTARTS : 0;
  OSC_AT(osc_stored_entry, entries)[get_group_id(0)].entry = carry;
#else
  ulong segment = osc_segment_of(map, osc_first + own.begin), i = own.begin;
  const bool continues = map.starts[segment] < osc_first + i;
#if OSC_SCANS
  // The segment that goes on from the share before has a running total of its own, as a float that
  // is added to a large one loses its last bits.
  const ulong first_head = continues ? min(map.starts[segment + 1] - osc_first, own.end) : i;
  osc_entry running = osc_no_entry();
  osc_element total = carry.total;
#if OSC_IN_VECTORS
  struct {
    osc_element total;
    bool exists;
  } prefix = {};
  for (; i + OSC_PACK <= own.end; i += OSC_PACK) {
    const uint marks = osc_heads_from(map, osc_first + i) & 0xFFFF;
    OSC_DECLARE_PACK(pack, osc_element, osc_word)
    OSC_PREFETCH_INPUTS(i, OSC_AHEAD_FAR)
    osc_load_pack(i, pack.item);
    OSC_SCAN_VECTOR(osc_element, osc_function, pack.item, prefix, OSC_HAS_START, marks)
    if (i < first_head) {
      const uint continuing = min(first_head - i, (ulong)OSC_PACK);
      OSC_ONE_VECTOR(16) for (ulong k = 0; k < OSC_PACK; ++k) {
        const osc_element item = pack.item[k], both = osc_function(carry.total, item);
        pack.item[k] = (uint)k < continuing ? both : item;
      }
      if (OSC_HAS_START && i == own.begin) pack.item[0] = carry.total;
    }
#if OSC_HAS_START
    OSC_ONE_VECTOR(16) for (ulong k = 0; k < OSC_PACK; ++k) {
      const osc_element both = osc_from_start(pack.item[k]);
      pack.item[k] = marks >> (uint)k & 1 ? osc_start : both;
    }
#endif
    osc_store_many(OSC_ARGUMENTS, i, pack.item);
  }
  OSC_END_STREAMING();
  if (prefix.exists) {
    running = (osc_entry){prefix.total, 0};
    total = i <= first_head ? osc_function(carry.total, prefix.total) : prefix.total;
  }
#endif
  OSC_SCALAR_LOOP for (; i < first_head; ++i) {
    running = osc_join(running, ((osc_entry){osc_load(i), 0}));
    const osc_element next = osc_function(carry.total, running.total);
    osc_store(i, OSC_HAS_START ? osc_from_start(total) : next);
    total = next;
  }
  while (i < own.end) {
    const ulong stop = min(i + 32, own.end);
    OSC_SCALAR_LOOP for (uint marks = osc_heads_from(map, osc_first + i); i < stop;
                         ++i, marks >>= 1) {
      const osc_element element = osc_load(i);
#if OSC_HAS_START
      osc_store(i, marks & 1 ? osc_start : osc_from_start(total));
#endif
      total = marks & 1 ? element : osc_function(total, element);
      if (!OSC_HAS_START) osc_store(i, total);
    }
  }
#else
  OSC_SCALAR_LOOP for (; i < own.tail; ++segment) {
    const ulong next = map.starts[segment + 1] - osc_first;
    osc_element total = osc_fold_range(OSC_ARGUMENTS, i, next);
    if (continues && i == own.begin) total = osc_function(carry.total, total);
    osc_store(segment - first_total, osc_from_start(total));
    i = next;
  }
  OSC_STORE_SPARE();
#endif
#endif
}
