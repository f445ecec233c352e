// One group turns the counts of the shares in `table` into the places where their keys go.
OSC_KERNEL(OSC_GROUP)
osc_place_digits(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local ulong totals[OSC_DIGITS];
  global ulong* const counts = OSC_AT(ulong, table);
  for (uint d = get_local_id(0); d < OSC_DIGITS; d += OSC_GROUP) {
    ulong total = 0;
#pragma unroll 16
    for (ulong row = 0; row < shares; ++row) total += counts[row * OSC_DIGITS + d];
    totals[d] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint d = get_local_id(0); d < OSC_DIGITS; d += OSC_GROUP) {
    ulong place = 0;
    for (uint lower = 0; lower < d; ++lower) place += totals[lower];
    // Several are read before any is written, so that the loads overlap.
    enum { batch = 16 };
    for (ulong first = 0; first < shares; first += batch) {
      ulong own[batch];
      OSC_IN_REGISTERS for (uint k = 0; k < batch; ++k) own[k] =
          counts[min(first + k, shares - 1) * OSC_DIGITS + d];
      OSC_IN_REGISTERS for (uint k = 0; k < batch; ++k) {
        if (first + k < shares) counts[(first + k) * OSC_DIGITS + d] = place;
        place += own[k];
      }
    }
  }
}
