// A group adds its share up in OSC_ROOM words of local memory, and adds those to a global table.
//
// If all bins fit, they get up to 32 copies, side by side. Each lane of a warp then has a bank to
// itself, whatever the data. If they do not, local memory is a cache: the first bin to ask for an
// entry keeps it, and the others go to the table. A bin that is hot enough to hold up the table's
// atomics is almost sure to be the first.

// The entries that a bin may have in the cache.
#define OSC_SPREAD (OSC_ROUNDING ? 8 : 1)

typedef struct {
  local uint* sums;
  local uint* owners;  // of a cache's entries: 0, or 1 more than the bin
  uint entries;
  uint copies;
  global uint* table;
  uint bins;
  osc_format format;
  bool cached;
} osc_bins;

OSC_INLINE void osc_add_to_copy(osc_bins all, uint bin, osc_term term) {
  const uint copy = get_local_id(0) & (all.copies - 1);
  osc_add_local(all.sums + bin * (all.format.words * all.copies) + copy, all.copies, all.format,
                term);
}

OSC_INLINE void osc_add_through_cache(osc_bins all, uint bin, osc_term term) {
  const uint entry = mul_hi(bin * 0x9e3779b1u, all.entries / OSC_SPREAD) * OSC_SPREAD +
                     get_local_id(0) % OSC_SPREAD;
  // An owner never changes. Only PTX says what a plain read beside an atomic gives.
  uint owner = OSC_PTX ? ((volatile local uint*)all.owners)[entry] : 0;
  if (owner == 0) owner = atomic_cmpxchg(all.owners + entry, 0, bin + 1);
  if (owner == 0 || owner == bin + 1) {
    osc_add_local(all.sums + entry * all.format.words, 1, all.format, term);
  } else {
    osc_add_global(all.table + (ulong)bin * all.format.words, 1, all.format, term);
  }
}

OSC_INLINE void osc_bin(OSC_PARAMETERS, const osc_inputs* items, uint count, osc_bins all) {
  ulong bins[OSC_BLOCK];
  osc_term terms[OSC_BLOCK];
  OSC_FOR_ITEMS(k) {
    bins[k] = osc_bin_of(OSC_ARGUMENTS, OSC_INPUT(items[k], 0));
    terms[k] = osc_term_of(items[k], all.format);
    // Floats that compete for a sum are slow, so neighbours in one bin go together.
    if (OSC_ROUNDING && k > 0 && bins[k] == bins[k - 1]) {
      terms[k].weight += terms[k - 1].weight;
      bins[k - 1] = all.bins;
    }
  }
  if (!all.cached) {
    OSC_FOR_ITEMS(k) if (bins[k] < all.bins) osc_add_to_copy(all, bins[k], terms[k]);
  } else {
    OSC_FOR_ITEMS(k) if (bins[k] < all.bins) osc_add_through_cache(all, bins[k], terms[k]);
  }
}

// Adds all copies of one word of local memory to `word` of a sum in the table.
void osc_hand_over(osc_bins all, local const uint* copies, global uint* sum, uint word) {
  ulong total = 0;
  float rounded = 0;
  uint flags = 0;
  for (uint k = 0; k < all.copies; ++k) {
    const uint copy = copies[(get_local_id(0) + k) & (all.copies - 1)];
    total += copy;
    rounded += as_float(copy);
    flags |= copy;
  }
  if (flags == 0) return;
  if (OSC_ROUNDING) {
    osc_add_float_global(sum, rounded);
  } else if (word < all.format.digits) {
    osc_carry_global(sum, 1, word, all.format.digits, total);
  } else {
    atomic_or(sum + word, flags);
  }
}

// The tables start as zeros.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_histogram(
    OSC_PARAMETERS, OSC_BUFFER(tables), ulong table_words, OSC_FORMAT_PARAMETERS, ulong bins,
    ulong share, ulong groups_per_table) {
  local uint room[OSC_ROOM];
  const osc_format format = OSC_FORMAT;
  const bool cached = bins * format.words > OSC_ROOM;
  const uint entries = cached ? OSC_ROOM / (format.words + 1) : bins;
  const uint used = entries * format.words;
  const uint copies = cached ? 1 : min(0x80000000u >> clz(OSC_ROOM / used), 32u);
  global uint* table = OSC_AT(uint, tables) + get_group_id(0) / groups_per_table * table_words;
  osc_bins all = {room, room + used, entries, copies, table, bins, format};

  for (uint w = get_local_id(0); w < (cached ? OSC_ROOM : used * copies); w += OSC_GROUP)
    room[w] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  // A loop for each case takes fewer registers than one for both.
  if (cached) {
    all.cached = true;
    OSC_FOR_SHARE(share, osc_bin, all)
  } else {
    OSC_FOR_SHARE(share, osc_bin, all)
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint w = get_local_id(0); w < used; w += OSC_GROUP) {
    const uint entry = w / format.words;
    const uint owner = cached ? all.owners[entry] : entry + 1;
    if (owner == 0) continue;
    osc_hand_over(all, room + w * copies, table + (ulong)(owner - 1) * format.words,
                  w % format.words);
  }
}
