// Finds which places the weights of each group's share occupy. All three findings are maxima: the
// lowest place's complement, the highest place, and the flags.

OSC_INLINE uint3 osc_findings(osc_inputs item) {
  const osc_parts parts = osc_take_apart(OSC_WEIGHT_BITS(item));
  return (uint3)(parts.mantissa != 0 ? ~parts.place : 0, parts.place, parts.flags);
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_span(OSC_PARAMETERS,
                                                                            OSC_BUFFER(spans),
                                                                            ulong share) {
  local uint all[3];
  if (get_local_id(0) == 0) all[0] = all[1] = all[2] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint3 own = 0;
  OSC_FOR_SHARE(share, own = max(own, osc_findings(item)))
  atomic_max(&all[0], own.x);
  atomic_max(&all[1], own.y);
  atomic_max(&all[2], own.z);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (uint k = 0; k < 3; ++k) OSC_AT(uint, spans)[3 * get_group_id(0) + k] = all[k];
  }
}
