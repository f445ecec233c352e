// Each work-item has a total of its own for each of up to OSC_BINS bins, so nothing is atomic. They
// lie in local memory word by word, so that neighbours use different banks whatever their bins are.
// A group leaves a row of entries for its share.

typedef union {
  osc_element whole;
  osc_bin_word words[sizeof(osc_element) / sizeof(osc_bin_word)];
} osc_words;

#define OSC_FOR_WORDS(w) \
  OSC_UNROLL for (uint w = 0; w < sizeof(osc_element) / sizeof(osc_bin_word); ++w)
#define OSC_WORD_OF(table, bin, w) \
  (table)[((bin) * (uint)(sizeof(osc_element) / sizeof(osc_bin_word)) + w) * OSC_GROUP]

OSC_INLINE osc_element osc_total_of(local const osc_bin_word* table, uint bin) {
  osc_words total;
  OSC_FOR_WORDS(w) total.words[w] = OSC_WORD_OF(table, bin, w);
  return total.whole;
}

// `filled` has a bit for each bin.
OSC_INLINE void osc_take(OSC_PARAMETERS, osc_inputs record, ulong bins, local osc_bin_word* table,
                         ulong* filled) {
  if ((ulong)OSC_INPUT(record, 0) >= bins) return;
  const uint bin = OSC_INPUT(record, 0);
  osc_words total = {OSC_INPUT(record, 1)};
  if (*filled >> bin & 1) total.whole = osc_function(osc_total_of(table, bin), total.whole);
  OSC_FOR_WORDS(w) OSC_WORD_OF(table, bin, w) = total.words[w];
  *filled |= 1ul << bin;
}

OSC_KERNEL osc_fold_bins(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_bin_word tables[OSC_BINS * OSC_GROUP * sizeof(osc_element) / sizeof(osc_bin_word)];
  local osc_entry shared[OSC_SHARED_ENTRIES];
  const uint item = get_local_id(0);
  // To keep the order, a work-item must take one stretch, and not every so many packs.
  const ulong step = OSC_ORDERED ? OSC_PACK : OSC_GROUP * OSC_PACK;
  const ulong begin = get_group_id(0) * share + item * (OSC_ORDERED ? share / OSC_GROUP : OSC_PACK);
  const ulong end =
      min(OSC_ORDERED ? begin + share / OSC_GROUP : (get_group_id(0) + 1) * share, osc_count);
  ulong filled = 0, i = begin;
  for (; OSC_PACKS_ALLOWED && i + (OSC_LOADS - 1) * step + OSC_PACK <= end; i += OSC_LOADS * step) {
    osc_inputs records[OSC_LOADS * OSC_PACK];
    OSC_UNROLL for (uint k = 0; k < OSC_LOADS; ++k)
        osc_load_pack(i + k * step, records + k * OSC_PACK);
    OSC_UNROLL for (uint k = 0; k < OSC_LOADS * OSC_PACK; ++k)
        osc_take(OSC_ARGUMENTS, records[k], bins, tables + item, &filled);
  }
  OSC_SCALAR_LOOP for (; i < end; i += step) {
    OSC_SCALAR_LOOP for (ulong k = i; k < min(i + OSC_PACK, end); ++k) {
      osc_take(OSC_ARGUMENTS, osc_load(k), bins, tables + item, &filled);
    }
  }

  for (uint bin = 0; bin < bins; ++bin) {
    osc_entry own = osc_no_entry(), all = own;
    if (filled >> bin & 1) own = (osc_entry){osc_total_of(tables + item, bin), 0};
    osc_scan_entries(OSC_ARGUMENTS, own, &all, shared);
    if (item == 0) OSC_AT(osc_stored_entry, entries)[get_group_id(0) * bins + bin].entry = all;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
