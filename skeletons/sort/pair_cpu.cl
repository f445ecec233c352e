OSC_INLINE bool osc_descends(OSC_PARAMETERS, global const osc_element* keys, ulong begin,
                             ulong end) {
  uint found = 0;
  for (ulong i = max(begin, 1ul); i < end; ++i) found |= osc_before(keys[i], keys[i - 1]);
  return found;
}

// One work-item merges a tile.
OSC_KERNEL(1) osc_merge_pair(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_cut cut = osc_cut_of(OSC_AT(ulong2, splits), get_group_id(0), tile);
  const osc_records a = OSC_RECORDS_AT(from), b = OSC_RECORDS_AT(other),
                    result = OSC_RECORDS_AT(to);
  ulong left = cut.left, right = cut.right;
  const ulong left_end = left + cut.lefts, right_end = right + (cut.count - cut.lefts);
  if (cut.is_broken || osc_descends(OSC_ARGUMENTS, a.keys, left, left_end) ||
      osc_descends(OSC_ARGUMENTS, b.keys, right, right_end)) {
    atomic_or(OSC_AT(uint, fault), 1);
  }

#if OSC_SETS
  global ulong* const before = OSC_AT(ulong, scratch) + get_group_id(0);
  const bool writes = to_keys != 0;
  ulong place = writes ? before[0] : 0;
  // Writing each element, for the next to replace, needs no branch that a CPU could not predict.
  const ulong end = writes ? before[1] : 0;
  OSC_SCALAR_LOOP while (left < left_end && right < right_end) {
    const bool left_first = osc_before(a.keys[left], b.keys[right]);
    const bool right_first = !left_first & osc_before(b.keys[right], a.keys[left]);
    if (place < end) result.keys[place] = *(right_first ? b.keys + right : a.keys + left);
    place += OSC_IS_KEPT(left_first, right_first);
    left += !right_first;
    right += !left_first;
  }
  if (!OSC_IS_KEPT(true, false)) left = left_end;
  if (!OSC_IS_KEPT(false, true)) right = right_end;
  if (!writes) {
    *before = place + (left_end - left) + (right_end - right);
    return;
  }
#else
  ulong place = get_group_id(0) * tile;
  OSC_SCALAR_LOOP while (left < left_end && right < right_end) {
    const bool is_right = osc_before(b.keys[right], a.keys[left]);
    result.keys[place] = *(is_right ? b.keys + right : a.keys + left);
    if (OSC_VALUES) result.values[place] = *(is_right ? b.values + right : a.values + left);
    ++place;
    right += is_right;
    left += !is_right;
  }
#endif
  OSC_SCALAR_LOOP while (left < left_end) osc_move(result, place++, a, left++);
  OSC_SCALAR_LOOP while (right < right_end) osc_move(result, place++, b, right++);
}
