// One work-item folds a chunk, block by block. Folding each block on its own keeps the rounding
// error of a float sum small; one long sum would stall at 2^24.

#define OSC_BLOCK (256 * OSC_PACK)

// Folds whole packs, at least one.
osc_element osc_fold_block(OSC_PARAMETERS, ulong begin, ulong end) {
  osc_element items[OSC_PACK];
  osc_element total;
#if OSC_ORDERED
  // A tree in each pack leaves the processor many steps that do not wait for each other.
  for (ulong i = begin; i < end; i += OSC_PACK) {
    osc_load_pack(i, items);
    OSC_UNROLL for (uint step = 1; step < OSC_PACK; step *= 2) {
      OSC_UNROLL for (uint k = 0; k < OSC_PACK; k += 2 * step) items[k] =
          osc_function(items[k], items[k + step]);
    }
    total = i == begin ? items[0] : osc_function(total, items[0]);
  }
#else
  // One running total for each place in a pack, which makes them vector instructions.
  osc_element totals[OSC_PACK];
  osc_load_pack(begin, totals);
  for (ulong i = begin + OSC_PACK; i < end; i += OSC_PACK) {
    osc_load_pack(i, items);
    OSC_FOR_PACK(k) totals[k] = osc_function(totals[k], items[k]);
  }
  // Indexing `totals` by a variable would keep it out of the registers.
  OSC_FOR_PACK(k) items[k] = totals[k];
  for (uint width = OSC_PACK / 2; width > 0; width /= 2) {
    for (uint k = 0; k < width; ++k) items[k] = osc_function(items[k], items[k + width]);
  }
  total = items[0];
#endif
  return total;
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_reduce(OSC_PARAMETERS,
                                                                      OSC_BUFFER(totals),
                                                                      ulong is_last_pass,
                                                                      ulong chunk) {
  const ulong first = get_group_id(0) * chunk;
  const ulong end = min(first + chunk, osc_count);
  const ulong packs_end = end - (end - first) % OSC_PACK;
  osc_element total;
  for (ulong i = first; i < packs_end; i += OSC_BLOCK) {
    const osc_element block = osc_fold_block(OSC_ARGUMENTS, i, min(i + OSC_BLOCK, packs_end));
    total = i == first ? block : osc_function(total, block);
  }
  OSC_SCALAR_LOOP for (ulong i = packs_end; i < end; ++i) {
    const osc_element item = osc_load(i);
    total = i == first ? item : osc_function(total, item);
  }
  OSC_END_STREAMING();
#if OSC_HAS_START
  if (is_last_pass) total = osc_function(osc_start, total);
#endif
  OSC_AT(osc_element, totals)[get_group_id(0)] = total;
}
