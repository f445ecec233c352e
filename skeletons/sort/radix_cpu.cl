// One work-item moves a share's records to their places by one digit. `table` has a row of counts
// for each share.
OSC_KERNEL(1)
osc_sort_by_digit(OSC_PARAMETERS, OSC_RECORDS(from), OSC_RECORDS(to), OSC_BUFFER(table),
                  ulong share, ulong shift) {
  const osc_records from = OSC_RECORDS_AT(from);
  const osc_records to = OSC_RECORDS_AT(to);
  ulong places[OSC_DIGITS];
  ulong total = 0;
  for (uint d = 0; d < OSC_DIGITS; ++d) {
    for (uint row = 0; row < get_num_groups(0); ++row) {
      if (row == get_group_id(0)) places[d] = total;
      total += OSC_AT(ulong, table)[row * OSC_DIGITS + d];
    }
  }

  const ulong begin = get_group_id(0) * share;
  const ulong end = min(begin + share, osc_count);
  for (ulong i = begin; i < end; ++i) {
    osc_move(to, places[osc_digit(from.keys[i], shift)]++, from, i);
  }
}
