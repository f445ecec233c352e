// How a bin's sum is kept; see `Format`. Only 32-bit atomics touch it. A sum of several words is a
// two's-complement integer, and whoever makes a word overflow adds the carry to the next, so the
// order of the additions does not matter. Its words lie `step` apart.

#define OSC_FORMAT \
  (osc_format) { OSC_ONE_WORD ? 1 : digits, OSC_ONE_WORD ? 1 : words, lowest }
#define OSC_ONE_WORD (!OSC_WEIGHTED || OSC_ROUNDING)

typedef struct {
  uint digits;
  uint words;
  uint lowest;
} osc_format;

// What an element adds: `low` from digit `first` on, `high` from the next on, and flags. With
// OSC_ROUNDING it adds `weight` instead.
typedef struct {
  long low;
  long high;
  uint first;
  uint flags;
  float weight;
} osc_term;

OSC_INLINE osc_term osc_term_of(osc_inputs item, osc_format format) {
#if OSC_FRACTION
  osc_parts parts;
  osc_take_apart(OSC_INPUT(item, 1), &parts);
  const uint place = parts.place - format.lowest;
  const long low = (ulong)(uint)parts.mantissa << place % 32;
  const long high = (ulong)parts.mantissa >> 32 << place % 32;
  return (osc_term){parts.negative ? -low : low, parts.negative ? -high : high, place / 32,
                    parts.flags};
#elif OSC_ROUNDING
  return (osc_term){.weight = OSC_INPUT(item, 1)};
#elif OSC_WEIGHTED
  return (osc_term){OSC_INPUT(item, 1)};
#else
  return (osc_term){1};
#endif
}

#if OSC_GPU
#define osc_fetch_add atomic_add
#define osc_increment atomic_inc
#define osc_set_flags atomic_or
#define OSC_SURE_DIGITS 0
#else
// Each work-item has tables of its own.
#define osc_fetch_add(word, amount) ((*(word) += (amount)) - (amount))
#define osc_increment(word) ++*(word)
#define osc_set_flags(word, flags) (*(word) |= (flags))
// A test for whether these have anything to add would often be mispredicted.
#define OSC_SURE_DIGITS 2
#endif

// Takes the sum out, and puts it back with the weight added. What another left there meanwhile is
// then the weight, so work-items that compete merge their weights rather than try again.
#define OSC_EXCHANGE_FLOAT(sum, weight)                   \
  while (weight != 0) {                                   \
    weight += as_float(atomic_xchg(sum, 0));              \
    weight = as_float(atomic_xchg(sum, as_uint(weight))); \
  }

void osc_add_float_local(local uint* sum, float weight) {
#if OSC_PTX
  __asm__ __volatile__("red.shared.add.f32 [%0], %1;" ::"r"((uint)(size_t)sum), "f"(weight)
                       : "memory");
#else
  OSC_EXCHANGE_FLOAT(sum, weight)
#endif
}

void osc_add_float_global(global uint* sum, float weight) {
#if OSC_PTX
  __asm__ __volatile__("red.global.add.f32 [%0], %1;" ::"l"(sum), "f"(weight) : "memory");
#else
  OSC_EXCHANGE_FLOAT(sum, weight)
#endif
}

#define OSC_DEFINE_ADDITION(space)                                                                \
  OSC_INLINE void osc_carry_##space(space uint* sum, uint step, uint digit, uint digits,          \
                                    long amount) {                                                \
    for (uint k = 0; digit < digits && (k < OSC_SURE_DIGITS || amount != 0); ++k, ++digit) {      \
      const uint low = amount;                                                                    \
      const uint old = osc_fetch_add(sum + digit * step, low);                                    \
      amount = (amount >> 32) + (old + low < old);                                                \
    }                                                                                             \
  }                                                                                               \
  OSC_INLINE void osc_add_##space(space uint* sum, uint step, osc_format format, osc_term term) { \
    if (!OSC_WEIGHTED) {                                                                          \
      osc_increment(sum);                                                                         \
    } else if (OSC_ROUNDING) {                                                                    \
      osc_add_float_##space(sum, term.weight);                                                    \
    } else {                                                                                      \
      osc_carry_##space(sum, step, term.first, format.digits, term.low);                          \
      if (OSC_FRACTION > 32)                                                                      \
        osc_carry_##space(sum, step, term.first + 1, format.digits, term.high);                   \
      if (term.flags != 0) osc_set_flags(sum + format.digits * step, term.flags);                 \
    }                                                                                             \
  }

OSC_DEFINE_ADDITION(local)
OSC_DEFINE_ADDITION(global)
