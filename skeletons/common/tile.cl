// Loads a work-item's elements of a tile. `whole` says that all exist and are aligned, and is best
// a constant, which takes the tests out of all tiles but the last.

// How many elements of the pack at i lie before `end`.
uint osc_pack_count(ulong i, ulong end) { return i < end ? min(end - i, (ulong)OSC_PACK) : 0; }

OSC_INLINE void osc_read_pack(OSC_PARAMETERS, ulong i, osc_inputs* items, uint count, bool whole) {
  if (whole) {
    osc_load_pack(i, items);
  } else {
    OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
      if (k < count) items[k] = osc_load(i + k);
    }
  }
}

// `packs` of them, `stride` elements apart from `first` on, go to `items(pack)`.
#define OSC_READ_TILE(items, packs, first, stride, end, whole)            \
  OSC_UNROLL for (uint pack = 0; pack < (packs); ++pack) {                \
    const ulong from = (first) + pack * (stride);                         \
    osc_read_pack(OSC_ARGUMENTS, from, items(pack),                       \
                  (whole) ? OSC_PACK : osc_pack_count(from, end), whole); \
  }
