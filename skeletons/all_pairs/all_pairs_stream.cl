// A work-item owns OSC_OWNED rows of the result, or else columns, and takes a `stretch` of each. It
// takes OSC_STREAMED of the other input's lines at a time, from panels of that width, which its
// neighbours read too. A team of neighbours shares a stretch, and the next `splits` teams own the
// same lines, which they then find in the cache.

// The owned lines are held in private memory if OSC_IS_HELD, and else read from panels if
// OSC_IN_PANELS, or from the input. If OSC_IS_DIRECT, it takes one pair at a time, and the others'
// lines from their input.

// The store hook leaves what it has made of a pair here.
struct osc_folding {
  osc_folded0 operand;
};
#define OSC_BEGIN_FOLDS struct osc_folding* osc_folding = 0;
OSC_INLINE void osc_take_one(OSC_PARAMETERS, osc_operands* first) {
  osc_folding->operand = OSC_OPERAND0(first, 0);
}
OSC_INLINE void osc_take_pack(OSC_PARAMETERS, osc_operands* pack) {
  osc_take_one(OSC_ARGUMENTS, pack);
}

#if OSC_IS_HELD
typedef osc_element osc_left;
typedef osc_other_element osc_right;
#else
typedef osc_input0 osc_left;
typedef osc_input1 osc_right;
#endif

#if OSC_ALONG_ROWS
#define OSC_LEFT(own, other) (own)
#define OSC_RIGHT(own, other) (other)
typedef osc_left osc_own;
typedef osc_right osc_other;
#else
#define OSC_LEFT(own, other) (other)
#define OSC_RIGHT(own, other) (own)
typedef osc_right osc_own;
typedef osc_left osc_other;
#endif

#if OSC_GPU
#define OSC_FOR_OWNED(r) OSC_UNROLL for (uint r = 0; r < OSC_OWNED; ++r)
#define OSC_ALL_DEPTH (OSC_DEPTH > 0 ? OSC_DEPTH : job->depth)
#else
// The owned lines are the lanes of vector instructions.
#define OSC_FOR_OWNED(r) OSC_SIDE_BY_SIDE(OSC_OWNED) for (ulong r = 0; r < OSC_OWNED; ++r)
#define OSC_ALL_DEPTH (OSC_IS_DIRECT && OSC_DEPTH > 0 ? OSC_DEPTH : job->depth)
#endif

#if OSC_GPU && OSC_IS_HELD
#define OSC_FOR_DEPTH OSC_UNROLL
#elif OSC_GPU
#define OSC_FOR_DEPTH _Pragma("unroll 4")
#else
#define OSC_FOR_DEPTH OSC_SCALAR_LOOP
#endif

typedef struct {
  ulong first_row, rows, columns, depth;
  // Its first line, and the last that exists, which stands in for those beyond.
  ulong first, last;
  global const osc_own* owned;
  global const osc_other* streamed;
  // For each k, the element of each line.
  const osc_own* held;
} osc_job;

// Declares `name.item`, with the first `count` of `width` elements.
#define OSC_READ_RUN(name, type, width, count, from)                                        \
  union {                                                                                   \
    type item[width];                                                                       \
    uint4 words[(width * sizeof(type) + 15) / 16];                                          \
  } name;                                                                                   \
  if (OSC_GPU && count == width && width * sizeof(type) % 16 == 0) {                        \
    OSC_FOR(w, width * sizeof(type) / 16) name.words[w] = ((global const uint4*)(from))[w]; \
  } else {                                                                                  \
    OSC_FOR(w, width) if (w < count) name.item[w] = (from)[w];                              \
  }

#if !OSC_IS_DIRECT
// Takes element k of the lines into their pairs.
OSC_INLINE void osc_deepen(OSC_PARAMETERS, const osc_job* job, global const osc_other* lines,
                           uint count, ulong k, bool is_first, osc_result* pairs) {
  OSC_READ_RUN(others, osc_other, OSC_STREAMED, count, lines + k * OSC_STREAMED)
#if OSC_IS_HELD
  const osc_own* const own = job->held + k * OSC_OWNED;
#else
  OSC_READ_RUN(run, osc_own, OSC_OWNED, OSC_OWNED, job->owned + k * (OSC_LANES * OSC_OWNED))
  const osc_own* const own = run.item;
#endif
  OSC_FOR(j, OSC_STREAMED) if (j < count) OSC_FOR_LANES(r, OSC_OWNED) {
    const osc_left a = OSC_LEFT(own[r], others.item[j]);
    const osc_right b = OSC_RIGHT(own[r], others.item[j]);
    osc_result* const pair = pairs + j * OSC_OWNED + r;
    if (is_first) *pair = osc_first_total(a, b);
    if (!is_first || OSC_HAS_START) *pair = osc_fold(*pair, a, b);
  }
}
#endif

// The pairs of `count` lines from `next` on, line after line. `count` is a constant at each call.
OSC_INLINE void osc_make_pairs(OSC_PARAMETERS, const osc_job* job, ulong next, uint count,
                               osc_result* pairs) {
#if OSC_IS_DIRECT
  pairs[0] = osc_pair(OSC_ARGUMENTS, OSC_LEFT(job->owned, job->streamed + next * OSC_ALL_DEPTH),
                      OSC_IN_PANELS ? OSC_LANES : 1, OSC_RIGHT(job->owned, job->streamed + next),
                      OSC_LEFT(job->first, next), OSC_RIGHT(job->first, next), job->rows,
                      job->columns, OSC_ALL_DEPTH);
#else
  const ulong slot = count == OSC_STREAMED ? 0 : next % OSC_STREAMED;
  global const osc_other* lines = job->streamed + (next - slot) * OSC_ALL_DEPTH + slot;
  osc_deepen(OSC_ARGUMENTS, job, lines, count, 0, true, pairs);
  OSC_FOR_DEPTH for (uint k = 1; k < OSC_ALL_DEPTH; ++k) {
    osc_deepen(OSC_ARGUMENTS, job, lines, count, k, false, pairs);
  }
#endif
}

// What the store hook makes of the pair of an owned line and another.
OSC_INLINE osc_folded0 osc_operand(OSC_PARAMETERS, const osc_job* job, ulong r, ulong other,
                                   osc_result pair) {
  const ulong own = min(job->first + r, job->last), row = OSC_LEFT(own, other);
  struct osc_folding taken;
  osc_folding = &taken;
  osc_here.row = job->first_row + row;
  osc_here.column = OSC_RIGHT(own, other);
  osc_store(row * job->columns + osc_here.column, pair);
  return taken.operand;
}

// The next file says what becomes of them.
OSC_INLINE void osc_take_stretch(OSC_PARAMETERS, const osc_job* job, ulong begin, ulong end,
                                 ulong split, ulong splits);

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_stream_pairs(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong item = (ulong)get_group_id(0) * OSC_GROUP + get_local_id(0);
  const ulong team = item / team_size, band = team / splits, split = team - band * splits;
  const ulong owner = band * team_size + item - team * team_size;
  const ulong own_count = OSC_LEFT(rows, columns);
  if (owner * OSC_OWNED >= own_count) return;
  osc_job whole = {first_row,
                   rows,
                   columns,
                   depth,
                   owner * OSC_OWNED,
                   own_count - 1,
                   OSC_AT(osc_own, owned),
                   OSC_AT(osc_other, streamed)};
  const osc_job* const job = &whole;
#if OSC_IS_HELD
  osc_own held[OSC_DEPTH * OSC_OWNED] __attribute__((aligned(64)));
  OSC_FOR_DEPTH for (uint k = 0; k < OSC_ALL_DEPTH; ++k) {
    OSC_FOR(r, OSC_OWNED) {
      const ulong own = min(job->first + r, job->last);
      held[k * OSC_OWNED + r] =
          osc_load(OSC_ALONG_ROWS ? own * OSC_ALL_DEPTH + k : k * columns + own);
    }
  }
  whole.held = held;
#elif OSC_IN_PANELS
  whole.owned += (owner / OSC_LANES * OSC_LANES * depth + owner % OSC_LANES) * OSC_OWNED;
#else
  whole.owned += OSC_ALONG_ROWS ? owner * depth : owner;
#endif

  const ulong begin = split * stretch;
  osc_take_stretch(OSC_ARGUMENTS, job, begin,
                   split + 1 < splits ? begin + stretch : OSC_RIGHT(rows, columns), split, splits);
}
