// A group counts the digits of a share. If `stages`, it stores the records as well.
//
// Without OSC_LOOKS_BACK, it counts one digit of each key, into its own row of `table`, and leaves
// the counts before each stretch in `earlier`. With it, it counts them all; `table` starts as zeros
// and ends with a row for each pass, which says where each digit's keys begin.

#define OSC_PASSES (OSC_LOOKS_BACK ? sizeof(osc_element) : 1)
#define OSC_LOADS 8

#if OSC_LOOKS_BACK
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

// `bits` gathers those that are 1 in any key, and those that are 0.
OSC_INLINE void osc_tally(local uint* counts, osc_element key, uint shift, ulong2* bits) {
  *bits |= (ulong2)(osc_function(key), ~(ulong)osc_function(key));
  OSC_IN_REGISTERS for (uint pass = 0; pass < OSC_PASSES; ++pass) {
    atomic_inc(counts + pass * OSC_DIGITS + osc_digit(key, OSC_LOOKS_BACK ? 8 * pass : shift));
  }
}

OSC_KERNEL(OSC_GROUP)
osc_count_digits(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local uint counts[OSC_PASSES * OSC_DIGITS + 4];
  local uint* const halves = counts + OSC_PASSES * OSC_DIGITS;
  ulong2 bits = 0;
  const uint item = get_local_id(0);
  for (uint c = item; c < OSC_PASSES * OSC_DIGITS + 4; c += OSC_GROUP) counts[c] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  ulong begin = get_group_id(0) * share;
  const ulong last = min(begin + share, osc_count);
  do {
#if OSC_LOOKS_BACK
    const ulong end = last;
#else
    const ulong end = min(begin + OSC_STRETCH, last);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint d = item; d < OSC_DIGITS; d += OSC_GROUP) {
      OSC_AT(uint, earlier)[begin / OSC_STRETCH * OSC_DIGITS + d] = counts[d];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    ulong i = begin + item;
    for (; !stages && i + (OSC_LOADS - 1) * OSC_GROUP < end; i += OSC_LOADS * OSC_GROUP) {
      osc_element keys[OSC_LOADS];
      OSC_IN_REGISTERS for (uint k = 0; k < OSC_LOADS; ++k) {
        keys[k] = OSC_KEY_OF(osc_load(i + k * OSC_GROUP));
      }
      OSC_IN_REGISTERS for (uint k = 0; k < OSC_LOADS; ++k)
          osc_tally(counts, keys[k], shift, &bits);
    }
    OSC_SCALAR_LOOP for (; i < end; i += OSC_GROUP) {
      const osc_inputs record = osc_load(i);
      if (stages) osc_put(OSC_RECORDS_AT(stage), i, record);
      osc_tally(counts, OSC_KEY_OF(record), shift, &bits);
    }
    begin = end;
  } while (begin < last);
#if !OSC_LOOKS_BACK
  atomic_or(halves, (uint)bits.x);
  atomic_or(halves + 1, (uint)(bits.x >> 32));
  atomic_or(halves + 2, (uint)bits.y);
  atomic_or(halves + 3, (uint)(bits.y >> 32));
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

#if OSC_LOOKS_BACK
  // The sum of the groups' running totals is the running total of their sums.
  if (item < OSC_PASSES) {
    uint total = 0;
#pragma unroll 16
    for (uint d = 0; d < OSC_DIGITS; ++d) {
      const uint count = counts[item * OSC_DIGITS + d];
      counts[item * OSC_DIGITS + d] = total;
      total += count;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint c = item; c < OSC_PASSES * OSC_DIGITS; c += OSC_GROUP) {
    atom_add(OSC_AT(ulong, table) + c, (ulong)counts[c]);
  }
#else
  for (uint d = item; d < OSC_DIGITS; d += OSC_GROUP) {
    OSC_AT(ulong, table)[get_group_id(0) * OSC_DIGITS + d] = counts[d];
  }
  global ulong* found = OSC_AT(ulong, table) + get_num_groups(0) * OSC_DIGITS + 2 * get_group_id(0);
  for (uint k = item; k < 2; k += OSC_GROUP) found[k] = upsample(halves[2 * k + 1], halves[2 * k]);
#endif
}
