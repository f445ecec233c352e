// What the shapes of Scan share. With a start value the scan is exclusive.

// The total of what came before, if anything did: the function has no identity to stand in.
typedef struct {
  osc_element total;
  bool exists;
} osc_prefix;

OSC_INLINE osc_prefix osc_extend(OSC_PARAMETERS, osc_prefix prefix, osc_element next) {
  prefix.total = OSC_HAS_START || prefix.exists ? osc_function(prefix.total, next) : next;
  prefix.exists = true;
  return prefix;
}

// What precedes a group's share: the start value, and the running total of the shares before it.
// `carries` begins with that of the earlier devices, if there are any.
OSC_INLINE osc_prefix osc_first_prefix(OSC_PARAMETERS, global const osc_element* carries,
                                       bool has_carry, ulong share) {
  // If the total had no value otherwise, PoCL 7 would load it even where there is no carry.
  osc_prefix prefix = {};
  prefix.exists = OSC_HAS_START;
#if OSC_HAS_START
  prefix.total = osc_start;
#endif
  if (has_carry || share > 0)
    prefix = osc_extend(OSC_ARGUMENTS, prefix, carries[share + has_carry - 1]);
  return prefix;
}

// Turns the running totals within a pack into those of the whole, for its first `count` elements.
OSC_INLINE void osc_finish_pack(OSC_PARAMETERS, osc_prefix prefix, const osc_element* totals,
                                osc_element* results, uint count) {
#if OSC_HAS_START
  results[0] = prefix.total;
  OSC_UNROLL for (uint k = 1; k < OSC_PACK; ++k) {
    if (k < count) results[k] = osc_function(prefix.total, totals[k - 1]);
  }
#else
  OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
    if (k < count) results[k] = osc_extend(OSC_ARGUMENTS, prefix, totals[k]).total;
  }
#endif
}

// Turns the first `count` elements into their running totals. The last place gets their total.
OSC_INLINE void osc_scan_pack(OSC_PARAMETERS, osc_element* totals, uint count) {
  OSC_UNROLL for (uint k = 1; k < OSC_PACK; ++k) {
    totals[k] = k < count ? osc_function(totals[k - 1], totals[k]) : totals[k - 1];
  }
}

typedef OSC_DECLARE_PACK(osc_pack, osc_element, osc_word)

    OSC_INLINE
    void osc_write_pack(OSC_PARAMETERS, const osc_pack* pack, ulong i, uint count, bool whole) {
  if (whole) {
    osc_store_many(OSC_ARGUMENTS, i, pack->item);
  } else {
    OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
      if (k < count) osc_store(i + k, pack->item[k]);
    }
  }
}
