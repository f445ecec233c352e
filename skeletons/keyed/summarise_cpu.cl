// One work-item summarises a share. Only a reduction needs every key; a scan reads from the end
// backwards to the last head.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_summarise_shares(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  const uint blocks = (end - first + 30) / 32;
  uint heads = 0, last_head = 0;
  for (uint k = 0; k < blocks && (counts_all || heads == 0); ++k) {
    const uint at = 1 + 32 * (counts_all ? k : blocks - 1 - k);
    const uint found = osc_heads_at(OSC_ARGUMENTS, first + at, end);
    heads += popcount(found);
    last_head = found != 0 ? at + 31 - clz(found) : last_head;
  }
  osc_summarise(OSC_ARGUMENTS, OSC_AT(osc_summary, summaries) + get_group_id(0), first, end, heads,
                last_head, osc_fold_range(OSC_ARGUMENTS, first + last_head, end));
}
