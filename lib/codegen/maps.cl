// Moves the packs of views.

// Where an element is, and how many are left along the last axis from it on.
typedef struct {
  long place;
  ulong room;
} osc_walk;

#define OSC_TAKE_AXIS(extent, stride, is_last)               \
  {                                                          \
    const ulong outer = rest / extent;                       \
    at.place += (long)(rest - outer * extent) * stride;      \
    if (is_last) at.room = extent - (rest - outer * extent); \
    rest = outer;                                            \
  }

// Runs MOVE(item, element) for a pack whose first element is at `start`. Most packs lie within a
// line, and if that is `dense`, a GPU moves them as words where they are aligned.
#define OSC_MOVE_VIEW(MOVE, name, type, word, base, start, stride, dense, next_line) \
  {                                                                                  \
    osc_walk at = start;                                                             \
    global type* const first = base + at.place;                                      \
    if (at.room < OSC_PACK) {                                                        \
      OSC_FOR_PACK(k) {                                                              \
        MOVE(name.item[k], base[at.place]);                                          \
        at.place += stride;                                                          \
        if (--at.room == 0) at = next_line;                                          \
      }                                                                              \
    } else if (OSC_GPU && dense && (size_t)first % sizeof(word) == 0) {              \
      OSC_UNROLL for (uint w = 0; w < OSC_WORDS(type, word); ++w) {                  \
        MOVE(name.words[w], ((global word*)first)[w]);                               \
      }                                                                              \
    } else {                                                                         \
      OSC_FOR_PACK(k) MOVE(name.item[k], first[(long)k * stride]);                   \
    }                                                                                \
  }

#define OSC_FROM_VIEW(item, element) item = element
#define OSC_TO_VIEW(item, element) element = item
#define OSC_READ_VIEW(name, type, word, base, start, stride, dense, next_line) \
  OSC_DECLARE_PACK(name, type, word)                                           \
  OSC_MOVE_VIEW(OSC_FROM_VIEW, name, type, word, base, start, stride, dense, next_line)
#define OSC_WRITE_VIEW(name, type, word, base, start, stride, dense, next_line) \
  OSC_MOVE_VIEW(OSC_TO_VIEW, name, type, word, base, start, stride, dense, next_line)
