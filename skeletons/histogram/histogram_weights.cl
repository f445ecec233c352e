// Floating-point weights as integers.

#if OSC_FRACTION

// A weight is `mantissa << place` times the least positive number, or else has flags.
typedef struct {
  osc_bits mantissa;
  uint place;
  uint flags;
  bool negative;
} osc_parts;

OSC_INLINE void osc_take_apart(osc_input1 weight, osc_parts* parts) {
  // A weight is plain bytes on a device without doubles.
  union {
    osc_input1 weight;
    osc_bits bits;
  } both = {weight};
  const osc_bits size = both.bits & ~OSC_SIGN;
  const bool negative = size != both.bits;
  const bool finite = size < OSC_INFINITY;
  const uint place = finite ? max((uint)(size >> OSC_FRACTION), 1u) - 1 : 0;
  const uint infinity = negative ? OSC_MINUS_INFINITY : OSC_PLUS_INFINITY;
  const uint flags = size == OSC_INFINITY ? infinity : OSC_PLUS_INFINITY | OSC_MINUS_INFINITY;
  *parts = (osc_parts){finite ? size - ((osc_bits)place << OSC_FRACTION) : 0, place,
                       finite ? 0 : flags, negative};
}

#endif
