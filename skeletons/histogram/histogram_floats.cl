// The bits of floating-point weights. OSC_FRACTION is the number of bits after the point: 23 or 52,
// or 0 where weights are not taken apart.

#if OSC_FRACTION

#if OSC_FRACTION == 23
typedef uint osc_bits;
#else
typedef ulong osc_bits;
#endif

#define OSC_SIGN ((osc_bits)1 << (8 * sizeof(osc_bits) - 1))
#define OSC_LEADING_ONE ((osc_bits)1 << OSC_FRACTION)
#define OSC_INFINITY (OSC_SIGN - OSC_LEADING_ONE)

// Flags for the weights that are not finite. A NaN has both, as has a sum that is one.
#define OSC_PLUS_INFINITY 1
#define OSC_MINUS_INFINITY 2

#endif
