// For numbers in stretches of up to 32: each element counts those of its stretch that come before
// it. A comparator that contradicts itself would give two of them one place.

OSC_KERNEL(OSC_GROUP) osc_sort_stretches(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_result ranks[OSC_GROUP * OSC_ITEMS];
  local uint marks[OSC_GROUP * OSC_ITEMS / 32 + 3];
  const osc_stretches all = OSC_STRETCHES;
  osc_element keys[OSC_ITEMS] = {};
  OSC_FOR_ITEMS(k) {
    const uint i = get_local_id(0) + k * OSC_GROUP;
    if (i < all.count) keys[k] = osc_load(all.first + i);
  }
  OSC_FOR_ITEMS(k) ranks[get_local_id(0) + k * OSC_GROUP] = osc_function(keys[k]);
#if OSC_SEGMENTS_GIVEN
  // Word w has the heads up to element 32 w of the tile, which begins with one.
  for (uint w = get_local_id(0); 32 * w < all.count + 64; w += OSC_GROUP) {
    marks[w] = w == 0 ? 1u << 31
               : 32 * (w - 1) >= all.count
                   ? 0
                   : osc_heads_from(OSC_SEGMENT_MAP, all.first + 32 * w - 31);
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  global osc_element* result = OSC_AT(osc_element, to) + all.to;
  OSC_FOR_ITEMS(k) {
    const uint i = get_local_id(0) + k * OSC_GROUP;
    if (i >= all.count) continue;
#if OSC_SEGMENTS_GIVEN
    local const uint* const near = marks + i / 32;
    const uint earlier = upsample(near[1], near[0]) >> i % 32,
               later = upsample(near[2], near[1]) >> i % 32;
    const uint begin = i - clz(earlier), end = i + 1 + popcount(~later & (later - 1));
    const uint first = begin, room = UINT_MAX;
#else
    const uint row = i / all.length, begin = row * all.length, end = begin + all.length;
    const uint first = row * all.kept, room = all.kept;
#endif
    const osc_result own = ranks[i];
    uint place = 0;
    _Pragma("unroll 2") for (uint j = begin; j < end; ++j) {
      const osc_result other = ranks[j];
      place += sizeof own > 4 ? other < own | other == own & j < i
                              : upsample((uint)other, j) < upsample((uint)own, i);
    }
    if (place < room) result[first + place] = keys[k];
  }
}
