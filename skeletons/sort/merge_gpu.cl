OSC_KERNEL(OSC_GROUP)
osc_merge(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_tile shared;
  const osc_records from = OSC_RECORDS_AT(from);
  const osc_span span = osc_span_of(get_group_id(0), tile, shift, run, osc_count);
  const osc_sources runs = osc_group_sources(span, OSC_AT(ulong, splits));
  const uint count = span.last - span.first;

  OSC_FOR_ITEMS(k) {
    const uint i = get_local_id(0) + k * OSC_GROUP;
    // Loads without a condition overlap.
    shared.keys[i] = from.keys[osc_source(runs, min(i, count - 1))];
    if (OSC_VALUES) shared.origins[i] = i;
  }
#if OSC_PTX
  // The memory would be idle during the merge, so it brings a tile that another group will take.
  const ulong later = get_group_id(0) + OSC_TILES_AHEAD;
  if (later + 1 < get_num_groups(0)) {
    const osc_span next = osc_span_of(later, tile, shift, run, osc_count);
    const osc_sources theirs = osc_sources_of(next, OSC_AT(ulong, splits) + later);
    OSC_FOR_FETCHED(at, next.last - next.first, osc_element) {
      OSC_PREFETCH_PACK(from.keys + osc_source(theirs, at), OSC_FOR_LATER)
    }
  }
#endif
  if (get_local_id(0) == 0) shared.inconsistent = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  osc_merge_in_group(OSC_ARGUMENTS, &shared, 0, runs.left_end - runs.left, count);
  osc_store_tile(&shared, count, from.values, runs, OSC_RECORDS_AT(to), span.first);
}
