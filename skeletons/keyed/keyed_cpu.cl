// One work-item writes a share's results, run by run: the runs' keys and totals if OSC_RUNS, else
// running totals.

#if OSC_RUNS

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_by_key(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  global const osc_summary* summary = OSC_AT(osc_summary, summaries) + get_group_id(0);
  const ulong first = get_group_id(0) * share;
  const ulong end = first + osc_through_last_head(summary);
  const osc_element carry = summary->carry;
  ulong run = summary->runs_before;
  bool continues = !summary->begins_run;
  if (!continues) {
    if (run > 0) OSC_AT(osc_element, totals)[run - 1 - first_total] = OSC_FROM_START(carry);
    OSC_AT(osc_key, keys)[run++ - first_key] = summary->first_key;
  }
  ulong begin = first;
  OSC_FOR_HEADS(head, first, end) {
    osc_element total = osc_fold_range(OSC_ARGUMENTS, begin, head);
    if (continues) total = osc_function(carry, total);
    OSC_AT(osc_element, totals)[run - 1 - first_total] = OSC_FROM_START(total);
    OSC_AT(osc_key, keys)[run++ - first_key] = osc_key_at(head);
    begin = head;
    continues = false;
  }
  OSC_WRITE_LAST_TOTAL(summary)
}

#else

// The elements are summed in blocks, each of which joins the prefix whole; see fold_cpu.cl.
#define OSC_SCAN_BLOCK 256

// The prefix is the start value and the total of the run's elements before `begin`.
OSC_INLINE void osc_scan_run(OSC_PARAMETERS, ulong begin, ulong end, osc_element prefix,
                             bool has_prefix, global osc_element* to) {
  for (ulong i = begin; i < end; has_prefix = true) {
    const ulong block_end = min(i + OSC_SCAN_BLOCK, end);
    osc_element own = osc_operand(i);
    osc_element total = has_prefix ? osc_function(prefix, own) : own;
    to[i] = OSC_HAS_START ? prefix : total;
    while (++i < block_end) {
      const osc_element item = osc_operand(i);
      own = osc_function(own, item);
      const osc_element next = has_prefix ? osc_function(prefix, own) : own;
      to[i] = OSC_HAS_START ? total : next;
      total = next;
    }
    prefix = total;
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_by_key(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  global const osc_summary* summary = OSC_AT(osc_summary, summaries) + get_group_id(0);
  global osc_element* to = OSC_AT(osc_element, result);
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  bool continues = !summary->begins_run;
  osc_element prefix = summary->carry;
#if OSC_HAS_START
  prefix = continues ? osc_function(osc_start, prefix) : osc_start;
#endif
  ulong begin = first;
  OSC_FOR_HEADS(head, first, end) {
    osc_scan_run(OSC_ARGUMENTS, begin, head, prefix, OSC_HAS_START || continues, to);
#if OSC_HAS_START
    prefix = osc_start;
#endif
    begin = head;
    continues = false;
  }
  osc_scan_run(OSC_ARGUMENTS, begin, end, prefix, OSC_HAS_START || continues, to);
}

#endif
