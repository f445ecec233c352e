OSC_KERNEL(1) osc_merge(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_span span = osc_span_of(get_group_id(0), tile, shift, run, osc_count);
  osc_merge_serially(OSC_ARGUMENTS, OSC_RECORDS_AT(from),
                     osc_group_sources(span, OSC_AT(ulong, splits)), OSC_RECORDS_AT(to),
                     span.first);
}
