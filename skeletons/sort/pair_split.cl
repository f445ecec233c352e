// A work-item finds the split before one tile. Each step of a search waits for memory that no other
// uses, so every OSC_COARSE-th split is found first, and bounds the searches between.

#define OSC_COARSE 16
#define OSC_ANCHORS ((OSC_GROUP - 1) / OSC_COARSE + 2)

OSC_KERNEL(OSC_GROUP) osc_split_pair(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local ulong2 anchors[OSC_ANCHORS];
  global const osc_element *a = OSC_AT(osc_element, lefts), *b = OSC_AT(osc_element, rights);
  const uint item = get_local_id(0);
  for (uint k = item; k < OSC_ANCHORS; k += OSC_GROUP) {
    const ulong place =
        osc_first + min((get_group_id(0) * OSC_GROUP + k * OSC_COARSE) * tile, osc_count);
    const ulong left =
        osc_global_path(OSC_ARGUMENTS, a, b, 0, left_count, left_count + right_count, place);
    anchors[k] = (ulong2)(left, place - left);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const ulong number = get_global_id(0), place = osc_first + min(number * tile, osc_count);
  const ulong2 from = anchors[item / OSC_COARSE], next = anchors[item / OSC_COARSE + 1];
  // Only in inputs that are not sorted can anchors go backwards.
  const ulong2 to = next.x >= from.x && next.y >= from.y ? next : (ulong2)(left_count, right_count);
  ulong left = osc_global_path(OSC_ARGUMENTS, a, b + from.y, from.x, to.x, to.x + to.y - from.y,
                               place - from.y);
  ulong right = place - left;
  if (pairs_up) osc_global_balance(OSC_ARGUMENTS, a, b, right_count, &left, &right);
  if (number * tile < osc_count + tile) OSC_AT(ulong2, splits)[number] = (ulong2)(left, right);
  if (number == 0) *OSC_AT(uint, fault) = 0;
}
