// Summarises each share. Keys are read from the end backwards, and values from the last head on.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_summarise_shares(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_element shared[OSC_SHARED];
  local uint heads, last_head;
  const uint item = get_local_id(0);
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  if (item == 0) heads = last_head = 0;

  // The last tile comes first and alone, since a scan is done if that has a head.
  uint tile = (end - first + OSC_TILE - 1) / OSC_TILE;
  OSC_SCALAR_LOOP for (uint round = 0; round < 2; ++round) {
    const uint stop = round == 0 ? tile - 1 : counts_all || heads == 0 ? 0 : tile;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint own_heads = 0, own_last = 0;
    while (tile > stop) {
      const uint at = --tile * OSC_TILE;
      osc_own own;
      osc_load_own(OSC_ARGUMENTS, first, first + at, end, false, &own);
      if (own_heads == 0) own_last = at + item * OSC_ITEMS + 31 - clz(own.heads);
      own_heads += popcount(own.heads);
    }
    if (own_heads > 0) {
      atomic_add(&heads, own_heads);
      atomic_max(&last_head, own_last);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // The tail's first pack may begin with elements of earlier runs, which count as heads.
  const uint skipped = last_head % OSC_PACK;
  const ulong from = first + last_head - skipped;
  osc_element tail;
  for (ulong begin = from; begin < end; begin += OSC_TILE) {
    osc_own own;
    osc_load_own(OSC_ARGUMENTS, first, begin, end, false, &own);
    own.heads = begin == from && item == 0 ? (2U << skipped) - 1 : 0;
    osc_scan_own(OSC_ARGUMENTS, &own);
    const osc_element total = osc_group_reduce(OSC_ARGUMENTS, OSC_TOTAL(own, OSC_ITEMS - 1),
                                               osc_busy_items(begin, end), shared);
    if (item == 0) tail = begin == from ? total : osc_function(tail, total);
  }
  if (item == 0) {
    osc_summarise(OSC_ARGUMENTS, OSC_AT(osc_summary, summaries) + get_group_id(0), first, end,
                  heads, last_head, tail);
  }
}
