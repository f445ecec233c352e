// One work-item adds up a bin's sums from all tables, and writes the total in the result's type.
// With OSC_PARTIAL it writes one more table, in which counts have two digits.

#define OSC_FOR_TABLES(word) \
  for (global const uint* at = sum + (word); at < sum + count * table_words; at += table_words)

#if OSC_FRACTION

// Room for every place and for 2^64 weights.
#define OSC_MOST_DIGITS (((OSC_INFINITY >> OSC_FRACTION) + OSC_FRACTION + 64) / 32 + 1)

// The bits of the number nearest to `digits << lowest` times the least positive one, ties to even.
osc_bits osc_rounded(const uint* digits, int top, int lowest) {
  while (top > 0 && digits[top] == 0) --top;
  if (digits[top] == 0) return 0;
  const uint zeros = clz(digits[top]);
  const ulong third = top > 1 ? (ulong)digits[top - 2] << zeros : 0;
  const ulong leading = upsample(digits[top], top > 0 ? digits[top - 1] : 0) << zeros | third >> 32;
  uint beyond = third;
  for (int k = 0; k < top - 2; ++k) beyond |= digits[k];

  const int length = lowest + 32 * (top + 1) - zeros;
  const int kept = min(length, OSC_FRACTION + 1);
  const ulong mantissa = leading >> (64 - kept);
  const ulong dropped = leading << kept | (beyond != 0);
  const bool up = dropped > (1ul << 63) - (mantissa & 1);
  // The mantissa's leading one, and a carry out of it, add to the exponent.
  return min(((ulong)(length - kept) << OSC_FRACTION) + mantissa + up, (ulong)OSC_INFINITY);
}

#endif

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_totals(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong bin = get_global_id(0);
  if (bin >= osc_count) return;
  global const uint* sum = OSC_AT(uint, tables) + bin * words;
#if OSC_PARTIAL && !OSC_ROUNDING
  const bool counts = !OSC_FRACTION && digits == 1;
  global uint* to = OSC_AT(uint, result) + bin * (counts ? 2 : words);
  ulong carry = 0;
  for (uint k = 0; k < digits; ++k, carry >>= 32) {
    OSC_FOR_TABLES(k) carry += *at;
    to[k] = carry;
  }
  uint flags = 0;
  if (words > digits) OSC_FOR_TABLES(digits) flags |= *at;
  if (counts || words > digits) to[digits] = counts ? carry : flags;
#elif OSC_FRACTION
  uint total[OSC_MOST_DIGITS];
  ulong carry = 0;
  for (uint k = 0; k < digits; ++k, carry >>= 32) {
    OSC_FOR_TABLES(k) carry += *at;
    total[k] = carry;
  }
  const bool negative = total[digits - 1] >> 31;
  carry = 1;
  for (uint k = 0; negative && k < digits; ++k, carry >>= 32) total[k] = carry += ~total[k];
  osc_bits bits = osc_rounded(total, digits - 1, lowest) | (negative ? OSC_SIGN : 0);

  uint flags = 0;
  if (words > digits) OSC_FOR_TABLES(digits) flags |= *at;
  if (flags != 0) {
    bits = OSC_INFINITY | (flags == OSC_PLUS_INFINITY    ? 0
                           : flags == OSC_MINUS_INFINITY ? OSC_SIGN
                                                         : OSC_LEADING_ONE / 2);
  }
  OSC_AT(osc_bits, result)[bin] = bits;
#elif OSC_ROUNDING
  float total = 0;
  OSC_FOR_TABLES(0) total += as_float(*at);
  OSC_AT(float, result)[bin] = total;
#else
  ulong total = 0;
  OSC_FOR_TABLES(0) total += upsample(digits > 1 ? at[1] : 0, at[0]);
  OSC_AT(ulong, result)[bin] = total;
#endif
}
