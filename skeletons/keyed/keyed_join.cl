// One group runs through the summaries of all devices, and tells each what came before it.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_join_shares(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_scanned shared[OSC_GROUP];
  const uint item = get_local_id(0);
  osc_scanned before = {.heads = 0};
  if (item == 0) OSC_AT(osc_summary, summaries)->runs_before = 0;
  for (ulong begin = 0; begin < osc_count; begin += OSC_GROUP) {
    const uint valid = min(osc_count - begin, (ulong)OSC_GROUP);
    global osc_summary* own = OSC_AT(osc_summary, summaries) + begin + item;
    osc_scanned stretch;
    if (item < valid) {
      const bool begins_run = begin + item == 0 || !osc_same_key(own[-1].last_key, own->first_key);
      own->begins_run = begins_run;
      stretch.total = own->tail;
      stretch.heads = own->heads + begins_run;
    }
    osc_group_scan(OSC_ARGUMENTS, stretch, valid, shared);
    if (item < valid) {
      stretch = osc_join(before, shared[item]);
      own[1].runs_before = stretch.heads;
      own[1].carry = stretch.total;
    }
    before = osc_join(before, shared[valid - 1]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == 0) {
    global osc_summary* first = OSC_AT(osc_summary, summaries);
    global osc_summary* all = first + osc_count;
    all->heads = before.heads - 1;
    all->first_key = first->first_key;
    all->last_key = all[-1].last_key;
    all->tail = before.total;
  }
}
