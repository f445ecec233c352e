// A group adds its share up in OSC_ROOM words of local memory, and adds those to a global table.
//
// If all bins fit, they get up to 32 copies, side by side. Each lane of a warp then has a bank to
// itself, whatever the data. If they do not, local memory is a cache: the first bin to ask for an
// entry keeps it, and the others go to the table. A bin that is hot enough to hold up the table's
// atomics is almost sure to be the first.

typedef struct {
  local uint* sums;
  local uint* owners;  // of a cache's entries: 0, or 1 more than the bin
  uint entries;
  uint copies;
  global uint* table;
  uint bins;
  osc_format format;
} osc_bins;

// `cached` is a constant at each call.
OSC_INLINE void osc_bin(OSC_PARAMETERS, osc_inputs item, osc_bins all, bool cached) {
  const ulong wanted = osc_function(OSC_INPUT(item, 0));
  if (wanted >= all.bins) return;
  const uint bin = wanted;
  const osc_term term = osc_term_of(item, all.format);
  if (!cached) {
    const uint copy = get_local_id(0) & (all.copies - 1);
    osc_add_local(all.sums + bin * (all.format.words * all.copies) + copy, all.copies, all.format,
                  term);
    return;
  }
  const uint entry = mul_hi(bin * 0x9e3779b1u, all.entries);
  const uint owner = atomic_cmpxchg(all.owners + entry, 0, bin + 1);
  if (owner == 0 || owner == bin + 1) {
    osc_add_local(all.sums + entry * all.format.words, 1, all.format, term);
  } else {
    osc_add_global(all.table + (ulong)bin * all.format.words, 1, all.format, term);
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
  const osc_bins all = {room, room + used, entries, copies, table, bins, format};

  for (uint w = get_local_id(0); w < (cached ? OSC_ROOM : used * copies); w += OSC_GROUP)
    room[w] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (cached) {
    OSC_FOR_SHARE(share, osc_bin(OSC_ARGUMENTS, item, all, true))
  } else {
    OSC_FOR_SHARE(share, osc_bin(OSC_ARGUMENTS, item, all, false))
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
