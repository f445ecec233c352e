// A question is a number of keys, and then the bounds of `runs` sorted runs. A work-item answers
// for one run how many of its keys are among that many first ones of their stable merge.
OSC_KERNEL(1)
osc_select(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  global const osc_element* keys = OSC_AT(osc_element, all);
  global const ulong* question = OSC_AT(ulong, questions) + get_group_id(0) / runs * (runs + 2);
  global const ulong* bounds = question + 1;
  const ulong own = get_group_id(0) % runs;

  ulong low = bounds[own];
  for (ulong high = bounds[own + 1]; low < high;) {
    const ulong probe = (low + high) / 2;
    ulong rank = probe - bounds[own];
    for (ulong run = 0; run < runs; ++run) {
      if (run == own) continue;
      ulong ahead = bounds[run];
      for (ulong behind = bounds[run + 1]; ahead < behind;) {
        const ulong other = (ahead + behind) / 2;
        const bool overtakes = osc_before(keys[max(other, probe)], keys[min(other, probe)]);
        if (overtakes == (run > own)) {
          ahead = other + 1;
        } else {
          behind = other;
        }
      }
      rank += ahead - bounds[run];
    }
    if (rank < question[0]) {
      low = probe + 1;
    } else {
      high = probe;
    }
  }
  OSC_AT(ulong, answers)[get_group_id(0)] = low - bounds[own];
}
