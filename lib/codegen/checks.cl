// What the checks in a rewritten function call; see rewriter/checks. Most arguments are constants,
// so a check that passes is a comparison or two.

// An assignment to a pointer becomes a list that ends in its value, which may be unused.
#pragma clang diagnostic ignored "-Wunused-value"

#define OSC_CHECK_INLINE __attribute__((always_inline))

// runtime::FaultLog::Record. The first failure of a function in a launch fills it in.
typedef struct {
  uint site, kind;
  long index, size, unused;
} osc_check_record;

typedef struct {
  global osc_check_record* record;
  // These take bad accesses.
  global const uchar* zeros;
  global uchar* sink;
  local uchar* local_spare;
  // Unless it is null, a failure only sets this flag, and the kernel then runs the function again.
  // The compiler drops the details, and a CPU's can use vector instructions.
  uint* quiet;
  // The groups of the function's premises that hold, one bit each.
  uint premises;
} osc_check_channel;

typedef struct {
  ulong first, bytes;
} osc_check_extent;

typedef struct {
  osc_check_extent* all;
  uint count;
} osc_check_list;

typedef struct {
  osc_check_channel to;
  bool passed;
  uchar* spare;
  uint site, kind;
  long index, size;
  // Where a pointer of no origin may point.
  osc_check_list in_global, in_constant, in_local, in_private;
} osc_check_state;

// Of `span` elements of `size` bytes each, `index * step` elements after a pointer.
typedef struct {
  long size, step, span;
  bool at_start, writes;
} osc_check_access;

OSC_CHECK_INLINE bool osc_check(bool holds, uint kind, long index, long size, uint site,
                                osc_check_state* checks) {
  if (!holds & checks->passed) {
    checks->site = site;
    checks->kind = kind;
    checks->index = index;
    checks->size = size;
  }
  checks->passed &= holds;
  return holds;
}

OSC_CHECK_INLINE bool osc_check_passed(const osc_check_state* checks) { return checks->passed; }

OSC_CHECK_INLINE void osc_check_report(const osc_check_state* checks) {
  global osc_check_record* record = checks->to.record;
  if (checks->to.quiet) {
    *checks->to.quiet |= !checks->passed;
  } else if (!checks->passed && atomic_cmpxchg(&record->site, 0, checks->site % (1 << 22)) == 0) {
    record->kind = checks->kind;
    record->index = checks->index;
    record->size = checks->size;
  }
}

OSC_CHECK_INLINE osc_check_channel osc_check_quietly(osc_check_channel to, uint* failed) {
  if (!to.quiet) to.quiet = failed;
  return to;
}

// Above its number, a site has a hint for each axis, from rewriter/checks/proofs.cpp.
enum { osc_check_long, osc_check_int, osc_check_uint, osc_check_proved, osc_check_premises };

// A GPU compares 32 bits in half the time.
OSC_CHECK_INLINE bool osc_check_below(long index, ulong size, uint hint, uint premises) {
  if (hint == osc_check_proved ||
      (hint >= osc_check_premises && (premises >> (hint - osc_check_premises) & 1)))
    return true;
  if (hint == osc_check_int) return (uint)index < (uint)(size < 1UL << 31 ? size : 1UL << 31);
  if (hint == osc_check_uint) return ((uint)index < (uint)size) | (size > UINT_MAX);
  return (ulong)index < size;
}

OSC_CHECK_INLINE bool osc_check_axis(long index, long size, uint kind, uint site,
                                     osc_check_state* checks) {
  const uint hint = site >> (22 + 3 * (kind > 0 ? kind - 1 : 0)) & 7;
  return osc_check(osc_check_below(index, size, hint, checks->to.premises), kind, index, size, site,
                   checks);
}

OSC_CHECK_INLINE void osc_check_offset(int offset, int before, int after, uint kind, uint site,
                                       osc_check_state* checks) {
  if ((site >> (22 + 3 * (kind - 4)) & 7) == osc_check_proved) return;
  osc_check((uint)offset + before <= before + after, kind, offset, offset < 0 ? before : after,
            site, checks);
}

// The indices of a stretch of a loop. After `most`, their type wraps around.
typedef struct {
  long first, count, most;
} osc_check_run;

OSC_CHECK_INLINE bool osc_check_indices(osc_check_run run, long size, uint kind, uint site,
                                        osc_check_state* checks) {
  const long end = size <= run.most ? size : run.most + 1;
  const bool is_int = run.most == INT_MAX;
  const bool begins_within = is_int ? (uint)run.first < (uint)end : (ulong)run.first < end;
  const bool ends_within =
      is_int ? (uint)run.first + (uint)run.count <= (uint)end : (ulong)run.first + run.count <= end;
  return osc_check(begins_within & ends_within, kind, begins_within ? end : run.first, size, site,
                   checks);
}

OSC_CHECK_INLINE bool osc_check_offsets(osc_check_run run, int before, int after, uint kind,
                                        uint site, osc_check_state* checks) {
  const uint first = (uint)run.first + before, width = before + after + 1;
  const int bad = first < width ? after + 1 : run.first;
  return osc_check((first < width) & (first + (uint)run.count <= width), kind, bad,
                   bad < 0 ? before : after, site, checks);
}

OSC_CHECK_INLINE long osc_check_place(long index, long size, uint site, osc_check_state* checks) {
  return osc_check((ulong)index < (ulong)size, 0, index, size, site, checks) ? index : 0;
}

OSC_CHECK_INLINE osc_check_extent osc_check_extent_of(ulong first, ulong bytes) {
  return (osc_check_extent){first, bytes};
}

OSC_CHECK_INLINE osc_check_extent osc_check_anywhere(void) {
  return (osc_check_extent){ULONG_MAX, 0};
}

// For a pointer of no origin: the extent that has the bytes, else the one that has the pointer.
OSC_CHECK_INLINE osc_check_extent osc_check_find(osc_check_extent given, osc_check_list list,
                                                 ulong pointer, ulong first, ulong bytes) {
  if (list.count == 0 || given.first != ULONG_MAX) return given;
  bool fits = false;
  for (uint k = 0; k < list.count; ++k) {
    const osc_check_extent next = list.all[k];
    const bool has_bytes = (next.bytes >= bytes) & (first - next.first <= next.bytes - bytes);
    if (has_bytes | (!fits & (pointer - next.first < next.bytes))) given = next;
    fits |= has_bytes;
  }
  return given;
}

// A size of -1 says that the pointer is in nothing that the function knows.
OSC_CHECK_INLINE bool osc_check_fits(ulong pointer, long index, osc_check_access access,
                                     osc_check_extent extent, osc_check_list list, uint site,
                                     osc_check_state* checks) {
  const ulong stride = access.size * access.step, span = access.size * access.span;
  if (access.at_start && access.step == 1)
    return osc_check_axis(index, extent.bytes / access.size, 0, site, checks);
  extent = osc_check_find(extent, list, pointer, pointer + index * stride, span);
  const ulong before = access.at_start ? 0 : pointer - extent.first;
  const ulong room = extent.bytes >= span ? extent.bytes - span + 1 : 0;
  // With more, the address would overflow and might come round to a valid one.
  const ulong most = LONG_MAX / 2 / stride;
  const bool fits = (before + index * stride < room) & ((ulong)index + most < 2 * most);

  const bool is_lost = extent.first == ULONG_MAX;
  const long count = extent.bytes / access.size;
  const long first = (is_lost ? 0 : (long)before / access.size) + (ulong)index * access.step;
  const bool begins_within = (access.span > 1) & (first >= 0) & (first < count);
  return osc_check(fits, 0, begins_within ? count : first, is_lost ? -1 : count, site, checks);
}

// For each address space: the pointer to use for an access, the same with the index first, and a
// way to note the extent of what has no name.
#define OSC_CHECK_SPACE(space)                                                                   \
  OSC_CHECK_INLINE space const void* osc_check_##space(                                          \
      space const volatile void* from, long index, osc_check_access access,                      \
      const osc_check_extent* extent, space const uchar* spare, uint site,                       \
      osc_check_state* checks) {                                                                 \
    const bool fits =                                                                            \
        osc_check_fits((size_t)from, index, access, *extent, checks->in_##space, site, checks);  \
    space const uchar* wanted =                                                                  \
        (space const uchar*)from + (long)((ulong)index * access.size * access.step);             \
    return (access.writes ? checks->passed : fits) ? wanted : spare;                             \
  }                                                                                              \
  OSC_CHECK_INLINE space const void* osc_check_into_##space(                                     \
      long index, space const volatile void* from, osc_check_access access,                      \
      const osc_check_extent* extent, space const uchar* spare, uint site,                       \
      osc_check_state* checks) {                                                                 \
    return osc_check_##space(from, index, access, extent, spare, site, checks);                  \
  }                                                                                              \
  OSC_CHECK_INLINE space const void* osc_check_note_##space(space const volatile void* first,    \
                                                            ulong bytes, osc_check_extent* to) { \
    *to = osc_check_extent_of((size_t)first, bytes);                                             \
    return (space const void*)first;                                                             \
  }
OSC_CHECK_SPACE(global)
OSC_CHECK_SPACE(constant)
OSC_CHECK_SPACE(local)
OSC_CHECK_SPACE(private)

OSC_CHECK_INLINE bool osc_check_elements(osc_check_run run, ulong pointer, long size,
                                         osc_check_extent extent, osc_check_list list, uint site,
                                         osc_check_state* checks) {
  const osc_check_access access = {size, 1, 1};
  const ulong first = pointer + (ulong)run.first * size;
  extent = osc_check_find(extent, list, pointer, first, size);
  const long count = extent.bytes / size;
  const bool ends_within = (first - extent.first + run.count * size <= extent.bytes) &
                           (run.first <= run.most - (run.count - 1));
  return osc_check_fits(pointer, run.first, access, extent, list, site, checks) &&
         osc_check(ends_within, 0, count, count, site, checks);
}

// One side of an asynchronous copy.
OSC_CHECK_INLINE bool osc_check_copy(ulong pointer, long size, ulong count, ulong stride,
                                     osc_check_extent extent, osc_check_list list, uint site,
                                     osc_check_state* checks) {
  const osc_check_access access = {size, 1, 1};
  const ulong last = mul_hi(count - 1, stride) == 0 ? (count - 1) * stride : LONG_MAX;
  extent = osc_check_find(extent, list, pointer, pointer, size);
  return count == 0 ||
         (osc_check_fits(pointer, 0, access, extent, list, site, checks) &&
          osc_check_fits(pointer, min(last, (ulong)LONG_MAX), access, extent, list, site, checks));
}

OSC_CHECK_INLINE bool osc_check_pixel(int4 at, int4 size, uint site, osc_check_state* checks) {
  return osc_check((uint)at.x < size.x, 1, at.x, size.x, site, checks) &&
         osc_check((uint)at.y < size.y, 2, at.y, size.y, site, checks) &&
         osc_check((uint)at.z < size.z, 3, at.z, size.z, site, checks);
}

// How many rounds a loop has left, up to `most`.
#define OSC_CHECK_ROUNDS(type, difference)                                                        \
  OSC_CHECK_INLINE uint osc_check_rounds_##type(type at, type limit, bool inclusive, uint most) { \
    const difference left = (difference)limit - (difference)at;                                   \
    return at > limit ? 0 : (left < most ? left : most) + inclusive;                              \
  }
OSC_CHECK_ROUNDS(int, uint)
OSC_CHECK_ROUNDS(uint, uint)
OSC_CHECK_ROUNDS(long, ulong)
OSC_CHECK_ROUNDS(ulong, ulong)

// Every work-item of the group calls it. The memory is aligned for any type.
OSC_CHECK_INLINE void osc_check_clear(local void* memory, uint bytes) {
  const uint item =
      (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
  for (uint k = item; k < bytes / 4; k += items) ((local uint*)memory)[k] = 0;
  for (uint k = bytes / 4 * 4 + item; k < bytes; k += items) ((local uchar*)memory)[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The user's code follows, and may have any names.
#undef OSC_CHECK_INLINE
#undef OSC_CHECK_SPACE
#undef OSC_CHECK_ROUNDS
