// Finds heads 32 elements at a time, which makes the comparisons vector instructions.

// One bit for each head among the 32 elements from i on that lie before `end`. i is not 0.
OSC_INLINE uint osc_heads_at(OSC_PARAMETERS, ulong i, ulong end) {
  uint heads = 0;
  if (i + 32 <= end) {
    OSC_VECTORS(4)
    for (uint k = 0; k < 32; ++k) {
      heads |= (uint)!osc_same_key(osc_key_at(i + k - 1), osc_key_at(i + k)) << k;
    }
  } else {
    OSC_SCALAR_LOOP for (uint k = 0; i + k < end; ++k) {
      heads |= (uint)!osc_same_key(osc_key_at(i + k - 1), osc_key_at(i + k)) << k;
    }
  }
  return heads;
}

// Runs the statement that follows for each head after `first` and before `end`, in order.
#define OSC_FOR_HEADS(head, first, end)                         \
  for (ulong block = first + 1, head; block < end; block += 32) \
    for (uint left = osc_heads_at(OSC_ARGUMENTS, block, end);   \
         left != 0 && (head = block + 31 - clz(left & -left), true); left &= left - 1)
