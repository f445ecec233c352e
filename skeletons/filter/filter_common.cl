// What the shapes of Filter share. A pack has at most 32 elements, so its flags fit one word.

// A flag for each element of the pack at i that lies before `end`.
uint osc_pack_flags(ulong i, ulong end) { return (1ul << osc_pack_count(i, end)) - 1; }

// Flags the elements to keep among `count` from i on. With OSC_UNIQUE, these are the ones that the
// function tells from their predecessors, and `edge` is the last element of the part before.
OSC_INLINE uint osc_judge(OSC_PARAMETERS, global const osc_element* edge, ulong i,
                          const osc_element* items, uint count) {
  uint flags = 0;
#if OSC_UNIQUE
  if (count == 0) return 0;
  flags = osc_first + i == 0 || !osc_function(i > 0 ? osc_load(i - 1) : *edge, items[0]);
  OSC_UNROLL for (uint k = 1; k < OSC_PACK; ++k) {
    if (k < count) flags |= (uint)!osc_function(items[k - 1], items[k]) << k;
  }
#else
  OSC_FOR_PACK(k) {
    if (k < count) flags |= osc_function(items[k]) ? 1u << (uint)k : 0;
  }
#endif
  return flags;
}
