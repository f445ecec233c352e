// One work-item folds a chunk.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_reduce(OSC_PARAMETERS,
                                                                      OSC_BUFFER(totals),
                                                                      ulong is_last_pass,
                                                                      ulong chunk) {
  const ulong first = get_group_id(0) * chunk;
  osc_element total = osc_fold_range(OSC_ARGUMENTS, first, min(first + chunk, osc_count));
  OSC_END_STREAMING();
#if OSC_HAS_START
  if (is_last_pass) total = osc_function(osc_start, total);
#endif
  OSC_AT(osc_element, totals)[get_group_id(0)] = total;
}
