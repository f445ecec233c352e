// A group brings its cut of both inputs to local memory, and each work-item merges OSC_ITEMS of
// them.

#define OSC_TILE (OSC_GROUP * OSC_ITEMS)

typedef struct {
  // The left ones and then the right ones. A merge reads ahead.
  osc_element keys[OSC_TILE + OSC_ITEMS + 2];
  ushort origins[OSC_VALUES ? OSC_TILE : 1];
  // Where each work-item begins on either side.
  ushort2 starts[OSC_GROUP];
  uint counting[OSC_COUNTING_WORDS];
  uint ticket;
  // The place of its first result.
  ulong first;
} osc_tile;

// Returns whether either run begins out of order.
OSC_INLINE bool osc_read_cut(OSC_PARAMETERS, osc_cut cut, global const osc_element* lefts,
                             global const osc_element* rights, local osc_element* keys) {
  const uint item = get_local_id(0);
  lefts += cut.left;
  rights += cut.right - cut.lefts;
  if (cut.count > 0) {
    OSC_FOR_ITEMS(k) {
      // Loads without a condition overlap.
      const uint i = min(item + k * OSC_GROUP, cut.count - 1);
      keys[item + k * OSC_GROUP] = (i < cut.lefts ? lefts : rights)[i];
    }
  }
  if (OSC_SETS && item == 0 && cut.count > OSC_TILE)
    keys[OSC_TILE] = (OSC_TILE < cut.lefts ? lefts : rights)[OSC_TILE];
  bool descends = item == 0 && cut.lefts > 0 && cut.left > 0 && osc_before(lefts[0], lefts[-1]);
  if (item == OSC_GROUP - 1 && cut.lefts < cut.count && cut.right > 0) {
    descends |= osc_before(rights[cut.lefts], rights[(long)cut.lefts - 1]);
  }
  return descends;
}

#if OSC_SETS
// Leaves the elements that stay at the front of the tile, and returns their number.
OSC_INLINE uint osc_combine(OSC_PARAMETERS, osc_cut cut, local osc_tile* tile, uint left,
                            uint right, bool writes, bool* is_faulty) {
  local osc_element* const keys = tile->keys;
  const uint item = get_local_id(0);
  right -= cut.lefts;
  osc_local_balance(OSC_ARGUMENTS, keys, keys + cut.lefts, cut.count - cut.lefts, &left, &right);
  right += cut.lefts;
  tile->starts[item] = (ushort2)(left, right);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint2 end = item + 1 < OSC_GROUP ? convert_uint2(tile->starts[(item + 1) % OSC_GROUP])
                                         : (uint2)(cut.lefts, cut.count);

  osc_element found[OSC_ITEMS] = {};
  uint stays = 0, descends = 0;
  // A run that is used up keeps an element that has been seen, so the comparator can run without a
  // branch. Such a key does not come before itself.
  if (cut.count > 0) {
    osc_element left_key = keys[min(left, cut.count - 1)],
                right_key = keys[min(right, cut.count - 1)];
    OSC_FOR_ITEMS(k) {
      const bool has_left = left < end.x, has_right = right < end.y;
      const bool takes_left = has_left & !(has_right & osc_before(right_key, left_key));
      const bool takes_right = has_right & !(takes_left & osc_before(left_key, right_key));
      found[k] = takes_left ? left_key : right_key;
      // The bits for a left one, for partners and for a right one.
      stays |= (uint)((takes_left & takes_right) ? (OSC_KEPT & 2) != 0
                      : takes_left               ? (OSC_KEPT & 1) != 0
                                                 : takes_right & ((OSC_KEPT & 4) != 0))
               << k;
      left += takes_left;
      right += takes_right;
      const osc_element next_left = left < cut.lefts ? keys[left] : left_key;
      const osc_element next_right = right < cut.count ? keys[right] : right_key;
      descends += osc_before(next_left, left_key) | osc_before(next_right, right_key);
      left_key = next_left;
      right_key = next_right;
    }
  }
  *is_faulty |= descends || left != end.x || right != end.y;

  uint count, place = osc_count_before(popcount(stays), tile->counting, &count);
  if (writes) {
    OSC_FOR_ITEMS(k) if (stays >> k & 1) keys[place++] = found[k];
  }
  return count;
}
#else
OSC_INLINE void osc_combine(OSC_PARAMETERS, osc_cut cut, local osc_tile* tile, uint left,
                            uint right, bool* is_faulty) {
  local osc_element* const keys = tile->keys;
  const uint item = get_local_id(0);
  tile->starts[item] = (ushort2)(left, right);
  osc_element merged[OSC_ITEMS], left_key = keys[left], right_key = keys[right];
  uint taken[OSC_ITEMS];
  OSC_FOR_ITEMS(k) {
    const bool is_right =
        right < cut.count && (left >= cut.lefts || osc_before(right_key, left_key));
    taken[k] = is_right ? right : left;
    merged[k] = is_right ? right_key : left_key;
    const osc_element next = keys[taken[k] + 1];
    *is_faulty |= taken[k] + 1 < (is_right ? cut.count : cut.lefts) && osc_before(next, merged[k]);
    right_key = is_right ? next : right_key;
    left_key = is_right ? left_key : next;
    right += is_right;
    left += !is_right;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  *is_faulty |=
      (item + 1) * OSC_ITEMS < cut.count && left != tile->starts[(item + 1) % OSC_GROUP].x;
  OSC_FOR_ITEMS(k) {
    keys[item * OSC_ITEMS + k] = merged[k];
    if (OSC_VALUES) tile->origins[item * OSC_ITEMS + k] = taken[k];
  }
}
#endif

// Small values are all read before any is written, so that their loads overlap.
#define OSC_BATCH (OSC_SMALL_VALUES ? OSC_ITEMS : 1)

OSC_KERNEL(OSC_GROUP) osc_merge_pair(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_tile shared;
  const uint item = get_local_id(0);
#if OSC_PASSES_COUNTS
  const ulong number = osc_take_tile(OSC_AT(uint, scratch), &shared.ticket);
#else
  const ulong number = get_group_id(0);
#endif
  const osc_cut cut = osc_cut_of(OSC_AT(ulong2, splits), number, OSC_TILE);
  const osc_records a = OSC_RECORDS_AT(from), b = OSC_RECORDS_AT(other),
                    result = OSC_RECORDS_AT(to);
  bool is_faulty = osc_read_cut(OSC_ARGUMENTS, cut, a.keys, b.keys, shared.keys) || cut.is_broken;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint place = min(item * OSC_ITEMS, cut.count);
  const uint left = osc_local_path(OSC_ARGUMENTS, shared.keys, shared.keys + cut.lefts, 0,
                                   cut.lefts, cut.count, place);
  const uint right = cut.lefts + place - left;
#if OSC_PASSES_COUNTS
  const uint count = osc_combine(OSC_ARGUMENTS, cut, &shared, left, right, true, &is_faulty);
  if (item < 32) {
    if (item == 0 && number > 0) osc_publish(OSC_AT(uint, scratch), number, count, OSC_OWN_TOTAL);
    const ulong before =
        number > 0 ? osc_look_back(OSC_ARGUMENTS, OSC_AT(uint, scratch), number, 0) : 0;
    if (item == 0) {
      osc_publish(OSC_AT(uint, scratch), number, before + count, OSC_RUNNING_TOTAL);
      shared.first = before;
    }
  }
#elif OSC_SETS
  const bool writes = to_keys != 0;
  const uint staying = osc_combine(OSC_ARGUMENTS, cut, &shared, left, right, writes, &is_faulty);
  const uint count = writes ? staying : 0;
  if (item == 0 && !writes) OSC_AT(ulong, scratch)[number] = staying;
  if (item == 0) shared.first = OSC_AT(ulong, scratch)[number];
#else
  const uint count = cut.count;
  osc_combine(OSC_ARGUMENTS, cut, &shared, left, right, &is_faulty);
#endif
  if (is_faulty) atomic_or(OSC_AT(uint, fault), 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  const ulong first = OSC_SETS ? shared.first : number * OSC_TILE;
  OSC_FOR_ITEMS(k) {
    const uint i = item + k * OSC_GROUP;
    if (i < count) result.keys[first + i] = shared.keys[i];
  }
#if OSC_VALUES
  for (uint row = 0; count > 0 && row < OSC_ITEMS; row += OSC_BATCH) {
    osc_value batch[OSC_BATCH];
    OSC_IN_REGISTERS for (uint k = 0; k < OSC_BATCH; ++k) {
      const uint origin = shared.origins[min(item + (row + k) * OSC_GROUP, count - 1)];
      batch[k] =
          (origin < cut.lefts ? a.values + cut.left : b.values + (cut.right - cut.lefts))[origin];
    }
    OSC_IN_REGISTERS for (uint k = 0; k < OSC_BATCH; ++k) {
      const uint i = item + (row + k) * OSC_GROUP;
      if (i < count) result.values[first + i] = batch[k];
    }
  }
#endif
}
