// A group works through its share tile by tile. A work-item has OSC_ITEMS neighbours of each.

#define OSC_ITEMS (OSC_LOADS * OSC_PACK)
#define OSC_TILE (OSC_GROUP * OSC_ITEMS)
#define OSC_FOR_ITEMS(k) OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; ++k)
// A gap after every 32 elements of a tile in local memory spreads work-items over the banks.
#define OSC_PLACE(k) ((k) + (k) / 32)

typedef struct {
  osc_inputs at[OSC_ITEMS];
  uint count;
  // One bit for each element.
  uint heads;
} osc_own;

// Of the tile from `begin` on, in a share that reaches from `first` to `end`.
OSC_INLINE void osc_load_own(OSC_PARAMETERS, ulong first, ulong begin, ulong end, bool begins_run,
                             osc_own* own) {
  const ulong i = begin + get_local_id(0) * OSC_ITEMS;
  own->count = i < end ? min(end - i, (ulong)OSC_ITEMS) : 0;
  own->heads = 0;
  if (own->count == 0) return;
  const osc_key before = osc_key_at(i - (i > first));
  if (OSC_PACKS_ALLOWED && own->count == OSC_ITEMS) {
#define OSC_OWN_PACK(pack) own->at + pack* OSC_PACK
    OSC_READ_TILE(OSC_OWN_PACK, OSC_LOADS, i, OSC_PACK, end, true)
  } else {
    OSC_FOR_ITEMS(k) own->at[k] = osc_load(i + min(k, own->count - 1));
  }
  OSC_FOR_ITEMS(k) {
    const osc_key previous = k == 0 ? before : OSC_INPUT(own->at[k > 0 ? k - 1 : 0], 0);
    own->heads |= (uint)!osc_same_key(previous, OSC_INPUT(own->at[k], 0)) << k;
  }
  if (i == first) own->heads = own->heads & ~1U | begins_run;
  own->heads &= ~0U >> (32 - own->count);
}

#define OSC_TOTAL(own, k) OSC_INPUT((own).at[k], 1)

// Turns the values into running totals that begin anew at each head. The last place gets the last.
OSC_INLINE void osc_scan_own(OSC_PARAMETERS, osc_own* own) {
  OSC_UNROLL for (uint k = 1; k < OSC_ITEMS; ++k) {
    if (k >= own->count) {
      OSC_TOTAL(*own, k) = OSC_TOTAL(*own, k - 1);
    } else if ((own->heads >> k & 1) == 0) {
      OSC_TOTAL(*own, k) = osc_function(OSC_TOTAL(*own, k - 1), OSC_TOTAL(*own, k));
    }
  }
}

uint osc_busy_items(ulong begin, ulong end) {
  return min((end - begin + OSC_ITEMS - 1) / OSC_ITEMS, (ulong)OSC_GROUP);
}
