// Moves elements between the 32 lanes of a warp, on NVIDIA's cards. Every lane must take part.

#define OSC_SHUFFLES (OSC_PTX && OSC_SMALL && OSC_GROUP % 32 == 0)

#if OSC_PTX

// These take the value of the lane that many above or below, or of the lane with that number.
#define OSC_FROM_ABOVE "shfl.sync.down.b32 %0, %0, %1, 31, -1;"
#define OSC_FROM_BELOW "shfl.sync.up.b32 %0, %0, %1, 0, -1;"
#define OSC_FROM_LANE "shfl.sync.idx.b32 %0, %0, %1, 31, -1;"

#define OSC_AS_WORDS(name, type)        \
  union {                               \
    type whole;                         \
    uint words[(sizeof(type) + 3) / 4]; \
  } name;

// Declares `name.whole`.
#define OSC_SHUFFLE(name, type, value, instruction, lanes)                \
  OSC_AS_WORDS(name, type)                                                \
  name.whole = value;                                                     \
  OSC_UNROLL for (uint w = 0; w < (sizeof(type) + 3) / 4; ++w) {          \
    __asm__ __volatile__(instruction : "+r"(name.words[w]) : "r"(lanes)); \
  }

#if OSC_SHUFFLES
#define OSC_SHUFFLE_ELEMENTS(name, instruction)                \
  osc_element name(osc_element value, uint lanes) {            \
    OSC_SHUFFLE(moved, osc_element, value, instruction, lanes) \
    return moved.whole;                                        \
  }
OSC_SHUFFLE_ELEMENTS(osc_from_above, OSC_FROM_ABOVE)
OSC_SHUFFLE_ELEMENTS(osc_from_below, OSC_FROM_BELOW)
OSC_SHUFFLE_ELEMENTS(osc_from_lane, OSC_FROM_LANE)
#endif

// One bit for each lane whose condition holds.
uint osc_ballot(bool condition) {
  uint lanes;
  __asm__ __volatile__("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                       : "=r"(lanes)
                       : "r"((uint)condition));
  return lanes;
}

void osc_warp_barrier(void) { __asm__ __volatile__("bar.warp.sync -1;" ::: "memory"); }

#endif
