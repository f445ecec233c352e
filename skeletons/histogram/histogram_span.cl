// Finds which places the weights of each group's share occupy. All three findings are maxima: the
// lowest place's complement, the highest place, and the flags.

OSC_INLINE void osc_inspect(OSC_PARAMETERS, const osc_inputs* items, uint count, uint* found) {
  OSC_FOR_ITEMS(k) {
    osc_parts parts;
    osc_take_apart(OSC_INPUT(items[k], 1), &parts);
    found[0] = max(found[0], parts.mantissa != 0 ? ~parts.place : 0);
    found[1] = max(found[1], parts.place);
    found[2] = max(found[2], parts.flags);
  }
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_span(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local uint all[3];
  if (get_local_id(0) == 0) all[0] = all[1] = all[2] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint own[3] = {0};
  OSC_FOR_SHARE(share, osc_inspect, own)
  OSC_UNROLL for (uint k = 0; k < 3; ++k) atomic_max(&all[k], own[k]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (uint k = 0; k < 3; ++k) OSC_AT(uint, spans)[3 * get_group_id(0) + k] = all[k];
  }
}
