// Keeps the first of a stretch in order as it goes along. Most elements lose against the last.
OSC_INLINE void osc_keep_first(OSC_PARAMETERS, ulong begin, ulong end, global osc_element* kept,
                               uint room) {
  osc_element last = kept[0] = osc_load(begin);
  uint count = 1;
  OSC_SCALAR_LOOP for (ulong i = begin + 1; i < end; ++i) {
    const osc_element key = osc_load(i);
    if (count == room && !osc_before(key, last)) continue;
    count += count < room;
    uint place = count - 1;
    OSC_SCALAR_LOOP for (; place > 0 && osc_before(key, kept[place - 1]); --place) kept[place] =
        kept[place - 1];
    kept[place] = key;
    last = kept[count - 1];
  }
}

// One work-item sorts one stretch after another.
OSC_KERNEL(1) osc_sort_stretches(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_stretches own = OSC_STRETCHES;
  global osc_element* result = OSC_AT(osc_element, to) + own.to;
  for (ulong i = own.first, end; i < own.first + own.count; i = end) {
#if OSC_SEGMENTS_GIVEN
    end = osc_next_head(OSC_SEGMENT_MAP, i + 1);
#else
    end = i + own.length;
#endif
#if OSC_KEEPS
    osc_keep_first(OSC_ARGUMENTS, i, end, result, own.kept);
    result += own.kept;
#else
    // The stretches share a scratch, which stays in the cache.
    const osc_records spare = {OSC_AT(osc_element, other) + own.first},
                      sorted = {result + (i - own.first)};
    osc_sort_serially(OSC_ARGUMENTS, i, end - i, sorted, spare);
#endif
  }
}
