#define OSC_BLOCK 512

// A work-item owns a share of the target and walks all indices in order, so it needs no atomics.
// It picks out its own without branches, which would be mispredicted.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_scatter(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong skipped = get_group_id(0) * share;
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
