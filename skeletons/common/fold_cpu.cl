// osc_fold_range folds a range on a CPU with the kernel's own function, on top of lanes.cl.

// A kernel with several inputs says which of them is folded.
#ifndef osc_operand
#define osc_operand osc_load
#define osc_operand_pack osc_load_pack
#endif

#define OSC_BLOCK (OSC_BLOCK_PACKS * OSC_PACK)

// Folds whole packs, at least one.
osc_element osc_fold_block(OSC_PARAMETERS, ulong begin, ulong end) {
  osc_element items[OSC_PACK];
#if OSC_ORDERED
  osc_element total;
  for (ulong i = begin; i < end; i += OSC_PACK) {
    OSC_PREFETCH_INPUTS(i, OSC_AHEAD_FAR)
    osc_operand_pack(i, items);
    OSC_FOLD_IN_FOURS(run, osc_element, osc_function, items, OSC_PACK)
    total = i == begin ? run : osc_function(total, run);
  }
#else
  osc_element lanes[OSC_PACK];
  osc_operand_pack(begin, lanes);
  for (ulong i = begin + OSC_PACK; i < end; i += OSC_PACK) {
    OSC_PREFETCH_INPUTS(i, OSC_AHEAD_FAR)
    osc_operand_pack(i, items);
    OSC_FOR_PACK(k) lanes[k] = osc_function(lanes[k], items[k]);
  }
  OSC_FOLD_LANES(total, osc_element, osc_function, lanes[at])
#endif
  return total;
}

// The range is not empty.
OSC_INLINE osc_element osc_fold_range(OSC_PARAMETERS, ulong first, ulong end) {
  ulong i = end - (end - first) % OSC_PACK;
  osc_element total;
  for (ulong begin = first; begin < i; begin += OSC_BLOCK) {
    const osc_element block = osc_fold_block(OSC_ARGUMENTS, begin, min(begin + OSC_BLOCK, i));
    total = begin == first ? block : osc_function(total, block);
  }
  if (i == first) {
    total = osc_operand(i);
    ++i;
  }
  // Four at a time, so that fewer steps of a short range wait for each other.
  OSC_SCALAR_LOOP for (; OSC_PACK > 4 && i + 4 <= end; i += 4) {
    osc_element items[4];
    OSC_UNROLL for (uint k = 0; k < 4; ++k) items[k] = osc_operand(i + k);
    total = osc_function(total, OSC_FOLD_FOUR(osc_function, items));
  }
  OSC_SCALAR_LOOP for (; i < end; ++i) {
    const osc_element item = osc_operand(i);
    total = osc_function(total, item);
  }
  return total;
}
