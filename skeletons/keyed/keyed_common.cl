// What the kernels for runs of equal keys share. The first element of a run is its head.

typedef osc_input0 osc_key;

#define osc_key_at(i) OSC_INPUT(osc_load(i), 0)
#define osc_operand(i) OSC_INPUT(osc_load(i), 1)
#define osc_operand_pack(i, items) OSC_FOR_PACK(k)(items)[k] = osc_operand((i) + k)

#if OSC_HAS_START
#define OSC_FROM_START(total) osc_function(osc_start, total)
#else
#define OSC_FROM_START(total) (total)
#endif

// What is known about one group's share of the input. A further one stands for the input's end, and
// summarises all that was joined.
typedef union {
  struct {
    // The join finds the number of runs that begin before the share, and whether it has a head as
    // its first element. Unless it is the first share, `carry` is the last such run's total so far.
    ulong runs_before;
    uint begins_run;
    // The place of the last head after the first element, or else 0, and the number of those heads.
    // A scan stops counting at the first that it finds.
    uint last_head;
    ulong heads;
    osc_key first_key;
    osc_key last_key;
    // The total from `last_head` on.
    osc_element tail;
    osc_element carry;
  };
  uchar bytes[OSC_SUMMARY_BYTES];
} osc_summary;

// A stretch of elements: its heads, and the total from the last of them on, or else of all.
typedef struct {
  osc_element total;
#if OSC_JOINING
  ulong heads;
#else
  uint heads;
#endif
} osc_scanned;

#define osc_join(left, right) osc_join_stretches(OSC_ARGUMENTS, left, right)

OSC_INLINE osc_scanned osc_join_stretches(OSC_PARAMETERS, osc_scanned left, osc_scanned right) {
  if (right.heads == 0) right.total = osc_function(left.total, right.total);
  right.heads += left.heads;
  return right;
}

#if !OSC_JOINING

void osc_summarise(OSC_PARAMETERS, global osc_summary* summary, ulong first, ulong end, uint heads,
                   uint last_head, osc_element tail) {
  summary->heads = heads;
  summary->last_head = last_head;
  summary->first_key = osc_key_at(first);
  summary->last_key = osc_key_at(end - 1);
  summary->tail = tail;
}

#endif

// A run's total is written when the next head is met, so nothing follows a share's last head.
uint osc_through_last_head(global const osc_summary* summary) {
  return summary->heads > 0 || summary->begins_run ? summary->last_head + 1 : 0;
}

// The input's last run has no head after it. `keys` and `totals` begin with `first_key` and
// `first_total`, the first that this device writes.
#define OSC_WRITE_LAST_TOTAL(summary)                                                             \
  if (ends_input && get_group_id(0) + 1 == get_num_groups(0)) {                                   \
    const osc_element last = summary[1].carry;                                                    \
    OSC_AT(osc_element, totals)[summary[1].runs_before - 1 - first_total] = OSC_FROM_START(last); \
  }
