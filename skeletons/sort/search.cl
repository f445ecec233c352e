// A work-item looks for OSC_ITEMS queries in step, so that their waits for memory overlap.

#if OSC_UPPER
#define osc_precedes(key, query) !osc_before(query, key)
#else
#define osc_precedes(key, query) osc_before(key, query)
#endif

OSC_KERNEL(OSC_GROUP) osc_search(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  global const osc_element* table = OSC_AT(osc_element, sorted);
  const ulong end = min((get_group_id(0) + 1) * share, osc_count);
  for (ulong i = get_group_id(0) * share + get_local_id(0); i < end; i += OSC_ITEMS * OSC_GROUP) {
    osc_element queries[OSC_ITEMS];
    ulong places[OSC_ITEMS];
    OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; ++k) {
      queries[k] = k == 0 || i + k * OSC_GROUP < end ? osc_load(i + k * OSC_GROUP) : queries[0];
      places[k] = 0;
    }
    // Each answer lies from its place up to `left` further on.
    OSC_SCALAR_LOOP for (ulong left = size; left > 0; left /= 2) {
      const ulong next = left / 2;
      OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; ++k) {
        places[k] += osc_precedes(table[places[k] + next], queries[k]) ? left - next : 0;
      }
    }
    OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; ++k) {
      if (i + k * OSC_GROUP < end) OSC_AT(ulong, bounds)[i + k * OSC_GROUP] = places[k];
    }
  }
}
