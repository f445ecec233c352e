// osc_group_reduce folds one value from each of the first `valid` work-items of a group, in order,
// and returns the total to work-item 0. Every work-item must call it. `shared` has OSC_SHARED
// elements.

#if OSC_SHUFFLES

#define OSC_SHARED (OSC_GROUP / 32)

osc_element osc_group_reduce(OSC_PARAMETERS, osc_element value, uint valid,
                             local osc_element* shared) {
  const uint item = get_local_id(0);
  OSC_UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
    const osc_element next = osc_from_above(value, distance);
    if (item % (2 * distance) == 0 && item + distance < valid) value = osc_function(value, next);
  }
  if (item % 32 == 0) shared[item / 32] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    OSC_UNROLL for (uint warp = 1; warp < OSC_SHARED; ++warp) {
      if (warp * 32 < valid) value = osc_function(value, shared[warp]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

#else

#define OSC_SHARED OSC_GROUP

osc_element osc_group_reduce(OSC_PARAMETERS, osc_element value, uint valid,
                             local osc_element* shared) {
  const uint item = get_local_id(0);
  if (item < valid) shared[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint distance = 1; distance < OSC_GROUP; distance *= 2) {
    if (item % (2 * distance) == 0 && item + distance < valid) {
      shared[item] = osc_function(shared[item], shared[item + distance]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == 0) value = shared[0];
  return value;
}

#endif
