#define OSC_BLOCK 512

// The position of the first index that is at least `place`.
ulong osc_first_from(global const osc_index* indices, ulong high, ulong place) {
  for (ulong low = 0; low < high;) {
    const ulong probe = (low + high) / 2;
    indices[probe] < place ? (low = probe + 1) : (high = probe);
  }
  return high;
}

// A work-item owns a share of the target and walks all indices in order, so it needs no atomics.
// It picks out its own without branches, which would be mispredicted. If the indices are sorted by
// share, it walks only its own.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_scatter(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong skipped = get_group_id(0) * share;
  if (is_sorted) {
    global const osc_index* const all = OSC_AT(osc_index, indices);
    const ulong end = osc_first_from(all, osc_count, skipped + share);
    OSC_SCALAR_LOOP for (ulong i = osc_first_from(all, osc_count, skipped); i < end; ++i) {
      OSC_AT(osc_element, target)[all[i]] = osc_load(i);
    }
    return;
  }
  const ulong own_first = first + skipped;
  const ulong own_size = min(share, size - skipped);
  for (ulong begin = 0; begin < osc_count; begin += OSC_BLOCK) {
    global const osc_index* block = OSC_AT(osc_index, indices) + begin;
    const ulong count = min(osc_count - begin, (ulong)OSC_BLOCK);
    ushort own[OSC_BLOCK];
    ulong found = 0;
    _Pragma("unroll 4") for (ulong k = 0; k < count; ++k) {
      own[found] = k;
      found += block[k] - own_first < own_size;
    }
    for (ulong k = 0; k < found; ++k) {
      OSC_AT(osc_element, target)[block[own[k]] - first] = osc_load(begin + own[k]);
    }
  }
}
