// A merge sort in local memory that leaves each element in its stretch. Where two runs meet, only
// the stretch that lies across their boundary is merged, so short stretches leave little to do. A
// row begins with a `team` of work-items of its own.

#define OSC_TILE (OSC_GROUP * OSC_ITEMS)

typedef struct {
  osc_element keys[OSC_TILE + 1];  // a merge reads one key ahead
  // For each work-item: the stretch of its first element, and where its merge begins.
  ushort begins[OSC_GROUP], ends[OSC_GROUP], splits[OSC_GROUP];
  // By the work-item at the boundary: the comparator has contradicted itself in this merge.
  uint inconsistent[OSC_GROUP];
} osc_tile;

// Merges the runs of `items` work-items each. Every work-item calls it.
OSC_INLINE void osc_merge_across(OSC_PARAMETERS, local osc_tile* tile, uint items) {
  const uint item = get_local_id(0), boundary = item & -items | items,
             middle = boundary * OSC_ITEMS;
  const uint begin = max((uint)tile->begins[boundary], middle - items * OSC_ITEMS);
  const uint end =
      begin < middle ? min((uint)tile->ends[boundary], middle + items * OSC_ITEMS) : begin;
  const uint place = clamp(item * OSC_ITEMS, begin, end),
             steps = clamp((item + 1) * OSC_ITEMS, begin, end) - place;

  osc_element keys[OSC_ITEMS];
  uint left = 0;
  if (steps > 0) {
    left =
        osc_local_path(OSC_ARGUMENTS, tile->keys, tile->keys + middle, begin, middle, end, place);
    uint right = middle + place - left;
    tile->splits[item] = left;
    osc_element left_key = tile->keys[left], right_key = tile->keys[right];
    OSC_FOR_ITEMS(k) {
      const bool is_right = right < end && (left >= middle || osc_before(right_key, left_key));
      keys[k] = is_right ? right_key : left_key;
      const osc_element next = tile->keys[(is_right ? right : left) + 1];
      if (k < steps) {
        right_key = is_right ? next : right_key;
        left_key = is_right ? left_key : next;
        right += is_right;
        left += !is_right;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (steps > 0 && place + steps < end && left != tile->splits[item + 1])
    atomic_or(&tile->inconsistent[boundary], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (steps > 0 && !tile->inconsistent[boundary]) {
    OSC_FOR_ITEMS(k) if (k < steps) tile->keys[place + k] = keys[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Where element i of rows of `length` is in the tile. `inverse` is 2^31 over that, which is exact
// here.
OSC_INLINE uint osc_place(uint i, uint length, uint inverse, uint stride) {
  return OSC_SEGMENTS_GIVEN ? i : i + mul_hi(2 * i + 1, inverse) * (stride - length);
}

OSC_KERNEL(OSC_GROUP) osc_sort_stretches(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_tile shared;
  const osc_stretches all = OSC_STRETCHES;
  const uint item = get_local_id(0), own = item * OSC_ITEMS;
  const uint stride = team * OSC_ITEMS, per_length = 0x80000000u / max(all.length, 1u);
  _Pragma("unroll 4") for (uint i = item; i < all.count; i += OSC_GROUP) {
    shared.keys[osc_place(i, all.length, per_length, stride)] = osc_load(all.first + i);
  }

  // A bit for each of its elements that must not change places with the one before.
  uint apart = UINT_MAX, begin = own, end = own;
#if OSC_SEGMENTS_GIVEN
  if (own < all.count) {
    const osc_segments map = OSC_SEGMENT_MAP;
    global const ulong* start = map.starts + osc_segment_of(map, all.first + own);
    begin = start[0] - all.first;
    end = start[1] - all.first;
    apart = osc_heads_from(map, all.first + own) | UINT_MAX
                                                       << min(all.count - own, (uint)OSC_ITEMS);
  }
#else
  const uint column = (item & ((uint)team - 1)) * OSC_ITEMS;
  if (column < all.length && (item >> popcount((uint)team - 1)) * all.length < all.count) {
    begin = own - column;
    end = begin + all.length;
    apart = UINT_MAX << min(end - own, (uint)OSC_ITEMS);
  }
#endif
  shared.begins[item] = begin;
  shared.ends[item] = end;
  shared.inconsistent[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  // Swapping only neighbours keeps equal keys in order.
  osc_element keys[OSC_ITEMS];
  OSC_FOR_ITEMS(k) keys[k] = shared.keys[own + k];
  OSC_SCALAR_LOOP for (uint round = 0; round < min((uint)longest, (uint)OSC_ITEMS); round += 2) {
    OSC_IN_REGISTERS for (uint step = 0; step + 1 < OSC_ITEMS; ++step) {
      const uint k = step < OSC_ITEMS / 2 ? 2 * step : 2 * (step - OSC_ITEMS / 2) + 1;
      const osc_element key = keys[k];
      const bool swaps = (apart >> (k + 1) & 1) == 0 && osc_before(keys[k + 1], key);
      keys[k] = swaps ? keys[k + 1] : key;
      keys[k + 1] = swaps ? key : keys[k + 1];
    }
  }
  OSC_FOR_ITEMS(k) shared.keys[own + k] = keys[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  OSC_SCALAR_LOOP for (uint items = 1; items < team; items *= 2)
      osc_merge_across(OSC_ARGUMENTS, &shared, items);

  global osc_element* result = OSC_AT(osc_element, to) + all.to;
  const uint count = OSC_KEEPS ? all.count / all.length * all.kept : all.count;
  const uint per_kept = OSC_KEEPS ? 0x80000000u / all.kept : per_length;
  _Pragma("unroll 4") for (uint i = item; i < count; i += OSC_GROUP) {
    result[i] = shared.keys[osc_place(i, all.kept, per_kept, stride)];
  }
}
