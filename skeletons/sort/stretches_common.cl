// Sorts short stretches of the input, each by itself. A group has some whole ones:
//
// - With OSC_SEGMENTS_GIVEN, the segments that begin in its `window` of the input.
// - Otherwise `lines` rows of `width`, or one of the `chunks` of a row, which have `window`
// elements.
//   With OSC_KEEPS, the result has only the first `keep` of each, in rows of `kept_width`.

typedef struct {
  ulong first, to;
  uint count;
  // Of a row or a chunk, and of what is kept of it.
  uint length, kept;
} osc_stretches;

#if OSC_SEGMENTS_GIVEN
OSC_INLINE ulong osc_next_head(osc_segments map, ulong i) {
  return i == 0 ? 0 : map.starts[osc_segment_of(map, i - 1) + 1];
}

OSC_INLINE osc_stretches osc_segments_in(OSC_PARAMETERS, osc_segments map, ulong window) {
  const ulong first = osc_next_head(map, get_group_id(0) * window);
  return (osc_stretches){
      first, first, osc_next_head(map, min((get_group_id(0) + 1) * window, osc_count)) - first};
}
#define OSC_STRETCHES osc_segments_in(OSC_ARGUMENTS, OSC_SEGMENT_MAP, window)
#else
OSC_INLINE osc_stretches osc_rows_in(OSC_PARAMETERS, ulong width, ulong lines, ulong chunks,
                                     ulong window, ulong keep, ulong kept_width) {
  const ulong band = chunks == 1 ? get_group_id(0) : get_group_id(0) / chunks,
              chunk = get_group_id(0) - band * chunks;
  const ulong first = band * lines * width + chunk * window,
              length = min(window, width - chunk * window);
  return (osc_stretches){first, band * lines * kept_width + chunk * keep,
                         min(lines * length, osc_count - first), length, min(keep, length)};
}
#define OSC_STRETCHES osc_rows_in(OSC_ARGUMENTS, width, lines, chunks, window, keep, kept_width)
#endif
