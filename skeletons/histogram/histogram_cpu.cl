// One work-item adds its share to `copies` tables of its own, which is 1 or OSC_PACK. Neighbouring
// elements use different ones, so that none waits for the store before it when they share a bin.

OSC_INLINE void osc_bin(OSC_PARAMETERS, osc_inputs item, global uint* table, ulong bins,
                        osc_format format) {
  const ulong bin = osc_function(OSC_INPUT(item, 0));
  if (bin < bins) osc_add_global(table + bin * format.words, 1, format, osc_term_of(item, format));
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_histogram(
    OSC_PARAMETERS, OSC_BUFFER(tables), ulong table_words, OSC_FORMAT_PARAMETERS, ulong bins,
    ulong share, ulong copies) {
  global uint* own = OSC_AT(uint, tables) + get_group_id(0) * copies * table_words;
  for (ulong w = 0; w < copies * table_words; ++w) own[w] = 0;
  const ulong apart = copies > 1 ? table_words : 0;
  OSC_FOR_SHARE(share, osc_bin(OSC_ARGUMENTS, item, own + k % OSC_PACK * apart, bins, OSC_FORMAT))
  OSC_END_STREAMING();
}
