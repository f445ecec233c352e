// Scans a CPU's pack of 16 built-in numbers within a vector, in four doubling steps (Sklansky). The
// function is also applied in the lanes that a step leaves alone, so it must have no effects.

#define OSC_JOIN_VECTORS(f) \
  OSC_ONE_VECTOR(16) for (ulong k = 0; k < 16; ++k) joined.item[k] = f(left.item[k], right.item[k]);

// `kept` has the lanes of `right`, with 16 added where they take the result.
#define OSC_DOUBLE(f, lower, kept) \
  left.all = right.all.lower;      \
  OSC_JOIN_VECTORS(f)              \
  right.all = __builtin_shufflevector(right.all, joined.all, kept);
#define OSC_UPPER_1 0, 17, 2, 19, 4, 21, 6, 23, 8, 25, 10, 27, 12, 29, 14, 31
#define OSC_UPPER_2 0, 1, 18, 19, 4, 5, 22, 23, 8, 9, 26, 27, 12, 13, 30, 31
#define OSC_UPPER_4 0, 1, 2, 3, 20, 21, 22, 23, 8, 9, 10, 11, 28, 29, 30, 31
#define OSC_UPPER_8 0, 1, 2, 3, 4, 5, 6, 7, 24, 25, 26, 27, 28, 29, 30, 31

// Turns `items` into their running totals from `prefix` on, which it extends.
#define OSC_SCAN_VECTOR(type, f, items, prefix, is_exclusive)                                    \
  {                                                                                              \
    typedef type osc_vector __attribute__((ext_vector_type(16)));                                \
    union {                                                                                      \
      type item[16];                                                                             \
      osc_vector all;                                                                            \
    } left, right, joined;                                                                       \
    __builtin_memcpy(right.item, items, sizeof right);                                           \
    OSC_DOUBLE(f, s0022446688aaccee, OSC_UPPER_1)                                                \
    OSC_DOUBLE(f, s111155559999dddd, OSC_UPPER_2)                                                \
    OSC_DOUBLE(f, s33333333bbbbbbbb, OSC_UPPER_4)                                                \
    OSC_DOUBLE(f, s7777777777777777, OSC_UPPER_8)                                                \
    const type last = right.all.sf;                                                              \
    left.all = (prefix).total;                                                                   \
    if ((prefix).exists) {                                                                       \
      OSC_JOIN_VECTORS(f)                                                                        \
      right.all = joined.all;                                                                    \
    }                                                                                            \
    (prefix).total = (prefix).exists ? f((prefix).total, last) : last;                           \
    (prefix).exists = true;                                                                      \
    if (is_exclusive) {                                                                          \
      right.all = __builtin_shufflevector(right.all, left.all, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, \
                                          10, 11, 12, 13, 14);                                   \
    }                                                                                            \
    __builtin_memcpy(items, right.item, sizeof right);                                           \
  }
