// A work-item finds the split of one tile, and checks it against the next. Only a single group can
// do both in one launch.

OSC_KERNEL(OSC_GROUP)
osc_split(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong number = get_global_id(0);
  const osc_span span = osc_span_of(number, tile, shift, run, osc_count);
  global ulong* all = OSC_AT(ulong, splits);
  if (finds && number < tiles) {
    global const osc_element* runs = OSC_AT(osc_element, keys);
    all[number] = osc_global_path(OSC_ARGUMENTS, runs, runs + span.middle, span.begin, span.middle,
                                  span.end, span.first);
    if (number == 0) all[tiles] = 0;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (checks && number < tiles) {
    const osc_sources own = osc_sources_of(span, all + number);
    if (own.left > own.left_end || own.right > own.right_end) {
      atomic_or((global uint*)(all + tiles), 1);
    }
  }
}
