// One work-item counts the digits of a share. If `stages`, it stores the records as well.
OSC_KERNEL(1)
osc_count_digits(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong begin = get_group_id(0) * share;
  const ulong end = min(begin + share, osc_count);
  // Neighbours with one digit would wait for each other in a single counter.
  uint counts[OSC_DIGITS][4] = {0};
  ulong ones = 0, zeros = 0;
#define OSC_TALLY(key)         \
  ones |= osc_function(key);   \
  zeros |= ~osc_function(key); \
  ++counts[osc_digit(key, shift)][i % 4];
  if (stages) {
    for (ulong i = begin; i < end; ++i) {
      const osc_inputs record = osc_load(i);
      osc_put(OSC_RECORDS_AT(stage), i, record);
      OSC_TALLY(OSC_KEY_OF(record))
    }
  } else {
    for (ulong i = begin; i < end; ++i) {
      const osc_element key = OSC_KEY_OF(osc_load(i));
      OSC_TALLY(key)
    }
  }
  global ulong* bits = OSC_AT(ulong, table) + get_num_groups(0) * OSC_DIGITS + 2 * get_group_id(0);
  bits[0] = ones;
  bits[1] = zeros;
  global ulong* row = OSC_AT(ulong, table) + get_group_id(0) * OSC_DIGITS;
  for (uint d = 0; d < OSC_DIGITS; ++d) {
    row[d] = counts[d][0] + counts[d][1] + counts[d][2] + counts[d][3];
  }
}
