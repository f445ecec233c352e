// osc_fold_range folds a range on a CPU, block by block. Folding each block on its own keeps the
// rounding error of a float sum small; one long sum would stall at 2^24.

// A kernel with several inputs says which of them is folded.
#ifndef osc_operand
#define osc_operand osc_load
#define osc_operand_pack osc_load_pack
#endif

#define OSC_BLOCK (256 * OSC_PACK)
#define OSC_FITS_LANES (32 % sizeof(osc_element) == 0)

// Folds four items, or all of a smaller pack.
OSC_INLINE osc_element osc_fold_four(OSC_PARAMETERS, const osc_element* items) {
#if OSC_PACK >= 4
  return osc_function(osc_function(items[0], items[1]), osc_function(items[2], items[3]));
#elif OSC_PACK == 2
  return osc_function(items[0], items[1]);
#else
  return items[0];
#endif
}

// Folds whole packs, at least one.
osc_element osc_fold_block(OSC_PARAMETERS, ulong begin, ulong end) {
  osc_element items[OSC_PACK];
  osc_element total;
#if OSC_ORDERED
  // Trees of four leave the processor many steps that do not wait for each other. Of a deeper tree
  // the compiler makes vector instructions that cost more in shuffles than they save.
  for (ulong i = begin; i < end; i += OSC_PACK) {
    OSC_PREFETCH_INPUTS(i, OSC_AHEAD_FAR)
    osc_operand_pack(i, items);
    osc_element run;
    OSC_UNROLL for (uint k = 0; k < OSC_PACK; k += 4) {
      const osc_element four = osc_fold_four(OSC_ARGUMENTS, items + k);
      run = k == 0 ? four : osc_function(run, four);
    }
    total = i == begin ? run : osc_function(total, run);
  }
#else
  // One running total for each place in a pack, which makes them vector instructions.
  osc_element totals[OSC_PACK];
  osc_operand_pack(begin, totals);
  for (ulong i = begin + OSC_PACK; i < end; i += OSC_PACK) {
    if (!OSC_FITS_LANES) {
      OSC_PREFETCH_INPUTS(i, OSC_AHEAD_FAR)
    }
    osc_operand_pack(i, items);
    OSC_FOR_PACK(k) totals[k] = osc_function(totals[k], items[k]);
  }
  // Indexing `totals` by a variable would keep it out of the registers.
  OSC_FOR_PACK(k) items[k] = totals[k];
  OSC_UNROLL for (uint width = OSC_PACK / 2; width > 0; width /= 2) {
    for (uint k = 0; k < width; ++k) items[k] = osc_function(items[k], items[k + width]);
  }
  total = items[0];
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
    total = osc_function(total, osc_fold_four(OSC_ARGUMENTS, items));
  }
  OSC_SCALAR_LOOP for (; i < end; ++i) {
    const osc_element item = osc_operand(i);
    total = osc_function(total, item);
  }
  return total;
}
