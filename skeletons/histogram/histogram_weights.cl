// Floating-point weights as integers. OSC_FRACTION is the number of bits after the point: 23 or 52,
// or 0 where weights are not taken apart.

#if OSC_FRACTION

#if OSC_FRACTION == 23
typedef uint osc_bits;
#else
typedef ulong osc_bits;
#endif

// Through a union, since a device need not have doubles.
#define OSC_WEIGHT_BITS(item) \
  (union {                    \
    osc_input1 weight;        \
    osc_bits bits;            \
  }){OSC_INPUT(item, 1)}      \
      .bits

#define OSC_SIGN ((osc_bits)1 << (8 * sizeof(osc_bits) - 1))
#define OSC_LEADING_ONE ((osc_bits)1 << OSC_FRACTION)
#define OSC_INFINITY (OSC_SIGN - OSC_LEADING_ONE)

// Flags for the weights that are not finite. A NaN has both, as has a sum that is one.
#define OSC_PLUS_INFINITY 1
#define OSC_MINUS_INFINITY 2

// A weight is `mantissa << place` times the least positive number, or else has flags.
typedef struct {
  osc_bits mantissa;
  uint place;
  uint flags;
  bool negative;
} osc_parts;

OSC_INLINE osc_parts osc_take_apart(osc_bits bits) {
  const osc_bits size = bits & ~OSC_SIGN;
  const uint place = max((uint)(size >> OSC_FRACTION), 1u) - 1;
  const bool negative = size != bits;
  if (size < OSC_INFINITY) {
    return (osc_parts){size - ((osc_bits)place << OSC_FRACTION), place, 0, negative};
  }
  const uint infinity = negative ? OSC_MINUS_INFINITY : OSC_PLUS_INFINITY;
  return (osc_parts){0, 0,
                     size == OSC_INFINITY ? infinity : OSC_PLUS_INFINITY | OSC_MINUS_INFINITY};
}

#endif
