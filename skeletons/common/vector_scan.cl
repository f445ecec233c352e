// Scans a CPU's pack of 16 built-in numbers within a vector, in four doubling steps (Sklansky). The
// function is also applied in the lanes that a step leaves alone, so it must have no effects.

// Lane k joins the total before its block of `width` lanes, unless one of the `heads` lies between.
#define OSC_JOIN_VECTORS(f, heads, width)                                                          \
  OSC_ONE_VECTOR(16) for (ulong k = 0; k < 16; ++k) {                                              \
    const osc_lane both = f(left.item[k], right.item[k]), own = right.item[k];                     \
    joined.item[k] = ((heads) & ((2U << (uint)k) - (1U << ((uint)k & -width)))) != 0 ? own : both; \
  }

// OSC_UPPER has the lanes of `right`, with 16 added where they take the result.
#define OSC_DOUBLE(f, heads, width, lower) \
  left.all = right.all.lower;              \
  OSC_JOIN_VECTORS(f, heads, width)        \
  right.all = __builtin_shufflevector(right.all, joined.all, OSC_UPPER_##width);
#define OSC_UPPER_1 0, 17, 2, 19, 4, 21, 6, 23, 8, 25, 10, 27, 12, 29, 14, 31
#define OSC_UPPER_2 0, 1, 18, 19, 4, 5, 22, 23, 8, 9, 26, 27, 12, 13, 30, 31
#define OSC_UPPER_4 0, 1, 2, 3, 20, 21, 22, 23, 8, 9, 10, 11, 28, 29, 30, 31
#define OSC_UPPER_8 0, 1, 2, 3, 4, 5, 6, 7, 24, 25, 26, 27, 28, 29, 30, 31

// Turns `items` into their running totals from `prefix` on, which it extends. Each bit of
// `heads` begins them anew.
#define OSC_SCAN_VECTOR(type, f, items, prefix, is_exclusive, heads)                             \
  {                                                                                              \
    typedef type osc_lane;                                                                       \
    typedef type osc_vector __attribute__((ext_vector_type(16)));                                \
    union {                                                                                      \
      type item[16];                                                                             \
      osc_vector all;                                                                            \
    } left, right, joined;                                                                       \
    __builtin_memcpy(right.item, items, sizeof right);                                           \
    OSC_DOUBLE(f, heads, 1, s0022446688aaccee)                                                   \
    OSC_DOUBLE(f, heads, 2, s111155559999dddd)                                                   \
    OSC_DOUBLE(f, heads, 4, s33333333bbbbbbbb)                                                   \
    OSC_DOUBLE(f, heads, 8, s7777777777777777)                                                   \
    const type last = right.all.sf;                                                              \
    left.all = (prefix).total;                                                                   \
    if ((prefix).exists) {                                                                       \
      OSC_JOIN_VECTORS(f, heads, 16)                                                             \
      right.all = joined.all;                                                                    \
    }                                                                                            \
    (prefix).total = (prefix).exists && (heads) == 0 ? f((prefix).total, last) : last;           \
    (prefix).exists = true;                                                                      \
    if (is_exclusive) {                                                                          \
      right.all = __builtin_shufflevector(right.all, left.all, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, \
                                          10, 11, 12, 13, 14);                                   \
    }                                                                                            \
    __builtin_memcpy(items, right.item, sizeof right);                                           \
  }
