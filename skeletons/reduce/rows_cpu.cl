// One work-item folds `line_count` whole rows, or a piece of one.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_fold_lines(OSC_LINE_PARAMETERS) {
  const ulong cut = get_group_id(0) % pieces;
  const ulong first = get_group_id(0) / pieces * line_count;
  const ulong end = min(first + line_count, height);
  const ulong length = min(piece, width - cut * piece);
  for (ulong row = first; row < end; ++row) {
    const ulong begin = row * width + cut * piece;
    const osc_element total = osc_fold_range(OSC_ARGUMENTS, begin, begin + length);
    OSC_AT(osc_element, totals)[row * pieces + cut] = OSC_FINISHED(total);
  }
  OSC_END_STREAMING();
}
