// A group adds its share up in OSC_ROOM words of local memory for each histogram, and adds those to
// a global table.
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

OSC_INLINE void osc_add_items(ulong* bins, const osc_inputs* items, uint count, osc_bins all) {
  osc_term terms[OSC_BLOCK];
  OSC_FOR_ITEMS(k) {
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

#define OSC_BIN_ITEMS(f)                                              \
  OSC_FOR_ITEMS(k) bins[k] = osc_bin_of##f(OSC_ARGUMENTS, items + k); \
  osc_add_items(bins, items, count, all[f]);
OSC_INLINE void osc_bin(OSC_PARAMETERS, const osc_inputs* items, uint count, const osc_bins* all) {
  ulong bins[OSC_BLOCK];
  OSC_EACH_FUNCTION(OSC_BIN_ITEMS)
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

OSC_INLINE osc_bins osc_begin_room(local uint* room, global uint* table, uint bins,
                                   osc_format format, bool cached) {
  const uint entries = cached ? OSC_ROOM / (format.words + 1) : bins;
  const uint used = entries * format.words;
  const uint copies = cached ? 1 : min(0x80000000u >> clz(OSC_ROOM / used), 32u);
  for (uint w = get_local_id(0); w < (cached ? OSC_ROOM : used * copies); w += OSC_GROUP)
    room[w] = 0;
  return (osc_bins){room, room + used, entries, copies, table, bins, format};
}

OSC_INLINE void osc_end_room(osc_bins all, bool cached) {
  const uint words = all.format.words;
  for (uint w = get_local_id(0); w < all.entries * words; w += OSC_GROUP) {
    const uint owner = cached ? all.owners[w / words] : w / words + 1;
    if (owner == 0) continue;
    osc_hand_over(all, all.sums + w * all.copies, all.table + (ulong)(owner - 1) * words,
                  w % words);
  }
}

// The tables start as zeros, and `ratio` groups share one.
#define OSC_TABLE(k) OSC_AT(uint, tables##k) + get_group_id(0) / ratio* table_words##k
#define OSC_NEEDS_CACHE(k) || bins##k* format.words > OSC_ROOM
#define OSC_BEGIN_ROOM(k) all[k] = osc_begin_room(room[k], OSC_TABLE(k), bins##k, format, cached);
#define OSC_USE_CACHE(k) all[k].cached = true;
#define OSC_END_ROOM(k) osc_end_room(all[k], cached);

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_histogram(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local uint room[OSC_FUNCTIONS][OSC_ROOM];
  const osc_format format = OSC_FORMAT;
  const bool cached = false OSC_EACH_FUNCTION(OSC_NEEDS_CACHE);
  osc_bins all[OSC_FUNCTIONS];
  OSC_EACH_FUNCTION(OSC_BEGIN_ROOM)
  barrier(CLK_LOCAL_MEM_FENCE);
  // A loop for each case takes fewer registers than one for both, but other drivers have
  // miscompiled barriers under a condition.
#if OSC_FOLDS_ORDERED && !OSC_PTX
  if (cached) {
    OSC_EACH_FUNCTION(OSC_USE_CACHE)
  }
  OSC_FOR_SHARE(share, osc_bin, all)
#else
  if (cached) {
    OSC_EACH_FUNCTION(OSC_USE_CACHE)
    OSC_FOR_SHARE(share, osc_bin, all)
  } else {
    OSC_FOR_SHARE(share, osc_bin, all)
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  OSC_EACH_FUNCTION(OSC_END_ROOM)
  OSC_END_FOLDS(get_group_id(0));
}
