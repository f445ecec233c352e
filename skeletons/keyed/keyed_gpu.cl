// Writes a share's results: the keys and totals of runs if OSC_RUNS, else running totals. A tile's
// results pass through local memory, so that neighbours write neighbouring words.

// Loads a tile and gives each of the work-item's elements the total of its run so far. `carry` goes
// from the tile's beginning to its end, and counts the tile's heads. Returns the same for the
// work-item's beginning.
OSC_INLINE osc_scanned osc_scan_tile(OSC_PARAMETERS, ulong first, ulong begin, ulong end,
                                     bool begins_run, osc_scanned* carry, osc_own* own,
                                     local osc_scanned* shared) {
  const uint item = get_local_id(0);
  const uint valid = osc_busy_items(begin, end);
  osc_load_own(OSC_ARGUMENTS, first, begin, end, begins_run, own);
  osc_scan_own(OSC_ARGUMENTS, own);
  const osc_scanned stretch = {OSC_TOTAL(*own, OSC_ITEMS - 1), popcount(own->heads)};
  osc_group_scan(OSC_ARGUMENTS, stretch, valid, shared);
  carry->heads = 0;
  osc_scanned before = *carry;
  if (item > 0 && item < valid) before = osc_join(before, shared[item - 1]);
  *carry = osc_join(*carry, shared[valid - 1]);
  const uint continuing = min(popcount(~own->heads & (own->heads - 1)), own->count);
  OSC_FOR_ITEMS(k) {
    if (k < continuing) OSC_TOTAL(*own, k) = osc_function(before.total, OSC_TOTAL(*own, k));
  }
  return before;
}

#define OSC_TOTAL_BEFORE(k) (k == 0 ? before.total : OSC_TOTAL(own, k > 0 ? k - 1 : 0))

#if OSC_RUNS

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_by_key(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_scanned shared[OSC_GROUP];
  local osc_key tile_keys[OSC_PLACE(OSC_TILE)];
  local osc_element tile_totals[OSC_PLACE(OSC_TILE)];
  global const osc_summary* summary = OSC_AT(osc_summary, summaries) + get_group_id(0);
  const ulong first = get_group_id(0) * share;
  const ulong end = first + osc_through_last_head(summary);
  const bool begins_run = summary->begins_run;
  ulong runs = summary->runs_before;
  osc_scanned carry = {summary->carry};

  for (ulong begin = first; begin < end; begin += OSC_TILE) {
    osc_own own;
    const osc_scanned before =
        osc_scan_tile(OSC_ARGUMENTS, first, begin, end, begins_run, &carry, &own, shared);
    uint head = before.heads;
    OSC_FOR_ITEMS(k) {
      if (own.heads >> k & 1) {
        tile_keys[OSC_PLACE(head)] = OSC_INPUT(own.at[k], 0);
        tile_totals[OSC_PLACE(head)] = OSC_TOTAL_BEFORE(k);
        ++head;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (head = get_local_id(0); head < carry.heads; head += OSC_GROUP) {
      const ulong run = runs + head;
      const osc_element total = tile_totals[OSC_PLACE(head)];
      OSC_AT(osc_key, keys)[run - first_key] = tile_keys[OSC_PLACE(head)];
      if (run > 0) OSC_AT(osc_element, totals)[run - 1 - first_total] = OSC_FROM_START(total);
    }
    runs += carry.heads;
  }
  if (get_local_id(0) == 0) OSC_WRITE_LAST_TOTAL(summary)
}

#else

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_by_key(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_scanned shared[OSC_GROUP];
  local osc_element tile[OSC_PLACE(OSC_TILE)];
  global const osc_summary* summary = OSC_AT(osc_summary, summaries) + get_group_id(0);
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  const bool begins_run = summary->begins_run;
  osc_scanned carry = {summary->carry};

  for (ulong begin = first; begin < end; begin += OSC_TILE) {
    osc_own own;
    const osc_scanned before =
        osc_scan_tile(OSC_ARGUMENTS, first, begin, end, begins_run, &carry, &own, shared);
    OSC_FOR_ITEMS(k) {
      local osc_element* to = tile + OSC_PLACE((uint)get_local_id(0) * OSC_ITEMS + k);
#if OSC_HAS_START
      if (k < own.count)
        *to = own.heads >> k & 1 ? osc_start : osc_function(osc_start, OSC_TOTAL_BEFORE(k));
#else
      *to = OSC_TOTAL(own, k);
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    OSC_FOR_ITEMS(k) {
      const uint at = k * OSC_GROUP + get_local_id(0);
      if (begin + at < end) OSC_AT(osc_element, result)[begin + at] = tile[OSC_PLACE(at)];
    }
  }
}

#endif
