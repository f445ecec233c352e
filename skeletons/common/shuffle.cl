// Moves elements between the 32 lanes of a warp, on NVIDIA's cards. Every lane must take part.

#define OSC_SHUFFLES (OSC_PTX && OSC_SMALL && OSC_GROUP % 32 == 0)

#if OSC_SHUFFLES

#define OSC_ELEMENT_WORDS ((sizeof(osc_element) + 3) / 4)

typedef union {
  osc_element whole;
  uint words[OSC_ELEMENT_WORDS];
} osc_words;

#define OSC_SHUFFLE(name, instruction)                                      \
  osc_element name(osc_element value, uint lanes) {                         \
    osc_words both;                                                         \
    both.whole = value;                                                     \
    OSC_UNROLL for (uint w = 0; w < OSC_ELEMENT_WORDS; ++w) {               \
      __asm__ __volatile__(instruction : "+r"(both.words[w]) : "r"(lanes)); \
    }                                                                       \
    return both.whole;                                                      \
  }

// The value of the lane that many above or below, or of the lane with that number.
OSC_SHUFFLE(osc_from_above, "shfl.sync.down.b32 %0, %0, %1, 31, -1;")
OSC_SHUFFLE(osc_from_below, "shfl.sync.up.b32 %0, %0, %1, 0, -1;")
OSC_SHUFFLE(osc_from_lane, "shfl.sync.idx.b32 %0, %0, %1, 31, -1;")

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
