// Finds segments in constant time, whatever their lengths; see `SegmentMap`. Positions are those in
// the whole input, and may be its end.

typedef struct {
  global const uint* heads;
  global const ulong* before;
  global const ulong* starts;
} osc_segments;

#define OSC_SEGMENT_MAP \
  ((osc_segments){OSC_AT(uint, heads), OSC_AT(ulong, before), OSC_AT(ulong, starts)})

OSC_INLINE ulong osc_segment_of(osc_segments map, ulong i) {
  return map.before[i / 32] + popcount(map.heads[i / 32] << (31 - (uint)i % 32)) - 1;
}

// Bit k says whether element i + k begins a segment, up to a k of 32.
OSC_INLINE ulong osc_heads_from(osc_segments map, ulong i) {
  return upsample(map.heads[i / 32 + 1], map.heads[i / 32]) >> (uint)i % 32;
}
