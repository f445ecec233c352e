// Merges in local memory. A work-item gives OSC_ITEMS neighbouring records of the result, an odd
// number, so that work-items use different banks. Values stay where they are until the end.

#define OSC_TILE (OSC_GROUP * OSC_ITEMS)

typedef struct {
  osc_element keys[OSC_TILE + 1];                 // a merge reads one key ahead
  ushort origins[OSC_VALUES ? OSC_TILE + 1 : 1];  // where in the tile each key began
  uint splits[OSC_GROUP];
  uint inconsistent;
} osc_tile;

// Every work-item calls it, with the pair of runs that its records lie in. Once a work-item has not
// ended where the next began, the keys stay as they are.
OSC_INLINE void osc_merge_in_group(OSC_PARAMETERS, local osc_tile* tile, uint begin, uint middle,
                                   uint end) {
  const uint item = get_local_id(0);
  const uint place = min(item * OSC_ITEMS, end);
  uint left =
      osc_local_path(OSC_ARGUMENTS, tile->keys, tile->keys + middle, begin, middle, end, place);
  uint right = middle + place - left;
  tile->splits[item] = left;

  osc_element keys[OSC_ITEMS];
  uint origins[OSC_ITEMS];
  osc_element left_key = tile->keys[left];
  osc_element right_key = tile->keys[right];
  OSC_FOR_ITEMS(k) {
    const bool is_right = right < end && (left >= middle || osc_before(right_key, left_key));
    const uint taken = is_right ? right : left;
    keys[k] = is_right ? right_key : left_key;
    if (OSC_VALUES) origins[k] = tile->origins[taken];
    const osc_element next = tile->keys[taken + 1];
    right_key = is_right ? next : right_key;
    left_key = is_right ? left_key : next;
    right += is_right;
    left += !is_right;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (place + OSC_ITEMS < end && left != tile->splits[item + 1]) atomic_or(&tile->inconsistent, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!tile->inconsistent) {
    OSC_FOR_ITEMS(k) {
      tile->keys[item * OSC_ITEMS + k] = keys[k];
      if (OSC_VALUES) tile->origins[item * OSC_ITEMS + k] = origins[k];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Where the tile's record i came from.
OSC_INLINE ulong osc_source(osc_sources runs, uint i) {
  const uint left_count = runs.left_end - runs.left;
  return (i < left_count ? runs.left : runs.right - left_count) + i;
}

// Small values are all read before any is written, so that their loads overlap.
#define OSC_BATCH (OSC_SMALL_VALUES ? OSC_ITEMS : 1)

OSC_INLINE void osc_store_tile(local osc_tile* tile, uint count, global const osc_value* values,
                               osc_sources runs, osc_records to, ulong place) {
  const uint item = get_local_id(0);
  place += item;
  OSC_FOR_ITEMS(k) {
    const uint i = item + k * OSC_GROUP;
    if (i < count) to.keys[place + k * OSC_GROUP] = tile->keys[i];
  }
  for (uint row = 0; OSC_VALUES && row < OSC_ITEMS; row += OSC_BATCH) {
    osc_value batch[OSC_BATCH];
    OSC_IN_REGISTERS for (uint k = 0; k < OSC_BATCH; ++k) {
      const uint i = min(item + (row + k) * OSC_GROUP, count - 1);
      batch[k] = values[osc_source(runs, tile->origins[i])];
    }
    OSC_IN_REGISTERS for (uint k = 0; k < OSC_BATCH; ++k) {
      const uint step = (row + k) * OSC_GROUP;
      if (item + step < count) to.values[place + step] = batch[k];
    }
  }
}
