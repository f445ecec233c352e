// What the generated load and store hooks are made of.

#define OSC_AT(type, name) ((global type*)(name + name##_offset))
#define OSC_AT_EXPANDED(type, name) OSC_AT(type, name)
#define OSC_STORED(k) OSC_AT_EXPANDED(osc_input##k, OSC_LEAF_OF##k)

#define osc_load(i) osc_load_one(OSC_ARGUMENTS, i)
#define osc_load_pack(i, items) osc_load_many(OSC_ARGUMENTS, i, items)

// For a kernel with an `osc_spot`: the position of the kth element of a pack, and whether a step's
// buffers are aligned for packs.
#define OSC_POINT(k) osc_here.column + k, osc_here.row, osc_here.plane
#define OSC_STEP_PACKS_ALLOWED(step) (!OSC_GPU || OSC_STEP_OFFSETS##step % 16 == 0)

// What a kernel with folds defines for its hooks.
struct osc_folding;
#define OSC_DECLARE_FOLDING                                          \
  OSC_INLINE void osc_take_pack(OSC_PARAMETERS, osc_operands* pack); \
  OSC_INLINE void osc_take_one(OSC_PARAMETERS, osc_operands* first);

// For a function that asks where its work-item is.
#define OSC_ITEM \
  (osc_item) { (ulong3)(i, 0, 0), (ulong3)(osc_count, 1, 1), (ulong3)(OSC_GROUP, 1, 1) }

// For a function with checks. A kernel may redefine OSC_QUIET; see osc_check_channel.
#define OSC_QUIET 0
#define OSC_CHANNEL(record, local_spare, premises)                          \
  ((osc_check_channel){OSC_AT(osc_check_record, osc_log) + record, osc_log, \
                       osc_log + osc_log_sink, local_spare, OSC_QUIET, premises})

// For a function with sines; see `rewriter::redirect_maths`.
#define OSC_FAR 0

#define OSC_EXPLAIN_PACK(failed, explain) \
  if (failed) OSC_SCALAR_LOOP for (uint k = 0; k < OSC_PACK; ++k) explain;

// A group of one needs no barrier, and PoCL 5 fails on some kernels that have both.
#if defined(OSC_GROUP) && OSC_GROUP == 1
#undef barrier
#define barrier(flags)
#endif

// Intel's CPU runtime turns work-items into vector lanes, and then gets some kernels wrong, such as
// a group's fold with `max`.
#if defined(OSC_GROUP) && OSC_GROUP > 1 && defined(cl_intel_vec_len_hint)
#define kernel kernel __attribute__((intel_vec_len_hint(1)))
#endif

// Where a driver offers sub-groups to OpenCL C 1.2. In a group of one dimension, each is a run of
// its work-items.
#if OSC_GPU && defined(OSC_HAS_SUB_GROUPS) && defined(cl_intel_subgroups)
#define OSC_FROM_SUB_GROUP intel_sub_group_shuffle
#elif OSC_GPU && defined(OSC_HAS_SUB_GROUPS) && defined(cl_khr_subgroups) && \
    defined(cl_khr_subgroup_shuffle)
#define OSC_FROM_SUB_GROUP sub_group_shuffle
#endif

// A loop's hints are only wishes.
#pragma clang diagnostic ignored "-Wpass-failed"

#define OSC_INLINE __attribute__((always_inline))
#define OSC_UNROLL _Pragma("unroll")
// For a CPU's loop that should take so many vectors at a time. PoCL takes one unless it is told,
// and its version 5 none.
#define OSC_PRAGMA(text) _Pragma(#text)
#ifdef OSC_VECTORS_IF_TOLD
#define OSC_VECTORS(count) OSC_PRAGMA(clang loop vectorize(enable) interleave_count(count))
#else
#define OSC_VECTORS(count) OSC_PRAGMA(clang loop interleave_count(count))
#endif
// Compilers prefer half of AVX-512's width.
#if !OSC_GPU && defined(__AVX512F__) && defined(OSC_SCALAR_MATHS)
#define kernel kernel __attribute__((min_vector_width(512)))
#define OSC_LANES_OF(width, count) \
  OSC_PRAGMA(clang loop vectorize_width(width) interleave_count(count))
#define OSC_WHOLE_VECTORS(width, count) OSC_LANES_OF(width, (count > 2 && OSC_PACK > width ? 2 : 1))
#define OSC_ONE_VECTOR(most) OSC_LANES_OF((most < 16 ? most : 16), 1)
// Several vectors go through a long calculation side by side, so that fewer steps wait.
#define OSC_SIDE_BY_SIDE(lanes) OSC_LANES_OF(lanes, 1)
#else
#define OSC_SIDE_BY_SIDE OSC_ONE_VECTOR
#define OSC_ONE_VECTOR(most) _Pragma("clang loop vectorize(enable) interleave_count(1)")
#define OSC_WHOLE_VECTORS(width, count) OSC_VECTORS(count)
#endif
// For the lanes of vectors that should stay in registers. PoCL 5 finds vectors only in loops, and
// the other versions only half of AVX-512's.
#if !OSC_GPU && (defined(OSC_VECTORS_IF_TOLD) || defined(__AVX512F__) && defined(OSC_SCALAR_MATHS))
#define OSC_FOR_LANES(k, count) OSC_SIDE_BY_SIDE(count) for (ulong k = 0; k < (count); ++k)
#else
#define OSC_FOR_LANES(k, count) OSC_UNROLL for (uint k = 0; k < (count); ++k)
#endif
// For the few elements that are left over, where a shorter build matters more than speed.
// Intel's CPU runtime would vectorise some of these wrongly, and crashes on others.
#ifdef cl_intel_vec_len_hint
#define OSC_SCALAR_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define OSC_SCALAR_LOOP _Pragma("unroll 1")
#endif

// A pack is moved as words: narrower accesses leave a third of a GPU's bandwidth unused.
#define OSC_WORDS(type, word) (OSC_PACK * sizeof(type) / sizeof(word))
#define OSC_DECLARE_PACK(name, type, word) \
  union {                                  \
    type item[OSC_PACK];                   \
    word words[OSC_WORDS(type, word)];     \
  } name;

// For the `item` of such a pack.
#define OSC_WRITE_GIVEN(items, type, word, to)                       \
  {                                                                  \
    typedef OSC_DECLARE_PACK(osc_given, type, word)                  \
        OSC_WRITE_PACK((*(const osc_given*)(items)), type, word, to) \
  }
#define OSC_LEAD(address) ((size_t)(address) / sizeof(*(address)) % OSC_PACK)

// Bytes to fetch ahead. A CPU's own prefetching stops at each page, and falls behind in kernels
// with many steps for each line of the cache.
#define OSC_AHEAD_IN_CHAIN 512
#define OSC_AHEAD_IN_TILE 2048
#define OSC_AHEAD_FAR 4096
// In place of those: for the next tile, which waits in the second level of the caches.
#define OSC_FOR_LATER 0

#if OSC_GPU

#define OSC_PACKS_ALLOWED (OSC_OFFSETS % 16 == 0)
#define OSC_STORE_PACKS_ALLOWED (OSC_STORE_OFFSETS % 16 == 0)
#define OSC_FOR_PACK(k) OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k)
// For a pack that is not worth vector code.
#define OSC_FOR_FEW OSC_FOR_PACK

// Only NVIDIA's cards fetch ahead, only for later, and only this many bytes.
#define OSC_FETCHED_BYTES 64
#if OSC_PTX
#define OSC_PREFETCH_PACK(from, ahead) \
  if (ahead == OSC_FOR_LATER) __asm__ __volatile__("prefetch.global.L2 [%0];" ::"l"(from));
#else
#define OSC_PREFETCH_PACK(from, ahead)
#endif
// The group shares out the elements `at` that bring `count` of them.
#define OSC_FOR_FETCHED(at, count, type)                                  \
  for (uint step = (OSC_FETCHED_BYTES + sizeof(type) - 1) / sizeof(type), \
            at = get_local_id(0) * step;                                  \
       at < (count); at += OSC_GROUP * step)
#define OSC_END_STREAMING()

#define OSC_READ_PACK(name, type, word, from)                                 \
  OSC_DECLARE_PACK(name, type, word)                                          \
  OSC_UNROLL for (uint w = 0; w < OSC_WORDS(type, word); ++w) name.words[w] = \
      ((global const word*)(from))[w];

#define OSC_WRITE_PACK(name, type, word, to) \
  for (uint w = 0; w < OSC_WORDS(type, word); ++w) ((global word*)(to))[w] = name.words[w];

#else

#define OSC_PACKS_ALLOWED 1
#define OSC_STORE_PACKS_ALLOWED 1
// Unrolled by hand, the loop would not be vectorised.
#define OSC_FOR_PACK(k) \
  OSC_WHOLE_VECTORS(OSC_VECTOR_WIDTH, OSC_INTERLEAVE) for (ulong k = 0; k < OSC_PACK; ++k)
#define OSC_FOR_FEW(k) OSC_SCALAR_LOOP for (ulong k = 0; k < OSC_PACK; ++k)

#if defined(__x86_64__) && defined(__clang__)
#define OSC_STREAM(value, to) __builtin_nontemporal_store(value, to)
#define OSC_END_STREAMING() __builtin_ia32_sfence()
#define OSC_PREFETCH(from, ahead) \
  __builtin_prefetch((const void*)((size_t)(from) + ahead), 0, ahead == OSC_FOR_LATER ? 2 : 3);
#else
#define OSC_STREAM(value, to) (*(to) = (value))
#define OSC_END_STREAMING()
#define OSC_PREFETCH(from, ahead)
#endif

// Between groups that are threads; see OSC_THREADS.
#ifdef cl_intel_vec_len_hint
#define OSC_FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#else
#define OSC_FENCE() __sync_synchronize()
#endif

#define OSC_PREFETCH_PACK(from, ahead)                                            \
  OSC_UNROLL for (uint line = 0; line < OSC_PACK * sizeof(*(from)); line += 64) { \
    OSC_PREFETCH((size_t)(from) + line, ahead)                                    \
  }

// A function's view at a position, but a row further on: it may read its neighbours there first.
#define OSC_LONGEST_LEAD 16384
#define OSC_PREFETCH_NEAR(view, position, row, ahead)                                    \
  {                                                                                      \
    const ulong osc_near = position + (row < OSC_LONGEST_LEAD ? row : OSC_LONGEST_LEAD); \
    if (osc_near < view.size) OSC_PREFETCH_PACK(view.data + osc_near, ahead)             \
  }

// An element that is read as a whole becomes a few wide integers, which vector code must gather.
#define OSC_DEFINE_READER(name, type, word)                      \
  OSC_INLINE type name(global const type* from, ulong i) {       \
    const ulong count = sizeof(type) / sizeof(word);             \
    union {                                                      \
      type whole;                                                \
      word words[sizeof(type) / sizeof(word)];                   \
    } both;                                                      \
    OSC_UNROLL for (ulong w = 0; w < count; ++w) both.words[w] = \
        ((global const word*)from)[i * count + w];               \
    return both.whole;                                           \
  }

// With AVX-512, a line of the cache that leaves in one store need not wait for its other half. The
// empty statements keep the compiler from merging that store with a plain one of another branch.
#if defined(__AVX512F__) && defined(OSC_SCALAR_MATHS)
#define OSC_STREAM_LINE(line, to) \
  __asm__ __volatile__("");       \
  OSC_STREAM(line, to);           \
  __asm__ __volatile__("")
#define OSC_STREAMS_LINES(type, to) (OSC_PACK * sizeof(type) % 64 == 0 && (size_t)(to) % 64 == 0)
#else
#define OSC_STREAM_LINE(line, to)
#define OSC_STREAMS_LINES(type, to) false
#endif

#define OSC_WRITE_PACK(name, type, word, to)                          \
  if (osc_stream && OSC_STREAMS_LINES(type, to)) {                    \
    OSC_UNROLL for (uint w = 0; w < OSC_WORDS(type, uint16); ++w) {   \
      uint16 line;                                                    \
      __builtin_memcpy(&line, (const uchar*)name.words + 64 * w, 64); \
      OSC_STREAM_LINE(line, (global uint16*)(to) + w);                \
    }                                                                 \
  } else if (osc_stream && (size_t)(to) % sizeof(word) == 0) {        \
    OSC_UNROLL for (uint w = 0; w < OSC_WORDS(type, word); ++w) {     \
      OSC_STREAM(name.words[w], (global word*)(to) + w);              \
    }                                                                 \
  } else {                                                            \
    OSC_FOR_PACK(w)(to)[w] = name.item[w];                            \
  }

#endif

// The position of the element with this flat index, as `column`, `row` and `plane`.
#define OSC_LOCATE(index, rows, columns)                   \
  const ulong osc_height = rows, osc_width = columns;      \
  const ulong line = (index) / osc_width;                  \
  ulong column = (index)-line * osc_width;                 \
  ulong plane = line < osc_height ? 0 : line / osc_height; \
  ulong row = line - plane * osc_height;

// Runs a statement for each element k of a pack, with its position, for one division in all. Most
// packs lie within a row, where the compiler can see that neighbours read neighbouring elements.
#define OSC_FOR_POSITIONS(statement)                                         \
  {                                                                          \
    const ulong first_column = column, first_row = row, first_plane = plane; \
    ulong column = first_column, row = first_row, plane = first_plane;       \
    if (column + OSC_PACK <= osc_width) {                                    \
      OSC_FOR_PACK(k) {                                                      \
        column = first_column + k;                                           \
        statement;                                                           \
      }                                                                      \
    } else {                                                                 \
      OSC_FOR_FEW(k) {                                                       \
        statement;                                                           \
        if (++column == osc_width) column = 0, ++row;                        \
        if (row == osc_height) row = 0, ++plane;                             \
      }                                                                      \
    }                                                                        \
  }

// Gives a value another module's type of the same layout, as `name.to`. A `salt` other than 0 also
// hides it from the compiler, which cannot know that osc_zero is 0, and so cannot contract or share
// arithmetic across it.
#define OSC_PASS(name, from_type, to_type, word, value, salt)                         \
  union {                                                                             \
    from_type from;                                                                   \
    to_type to;                                                                       \
    word words[sizeof(to_type) / sizeof(word)];                                       \
  } name;                                                                             \
  name.from = value;                                                                  \
  OSC_UNROLL for (uint w = 0; salt != 0 && w < sizeof(to_type) / sizeof(word); ++w) { \
    name.words[w] |= (word)((uint)osc_zero * salt);                                   \
  }

#define OSC_STRUCT_ARGUMENT(name, type, count) \
  typedef struct {                             \
    uint words[count];                         \
  } name##_words;                              \
  type name##_unpack(name##_words words) {     \
    union {                                    \
      name##_words from;                       \
      type to;                                 \
    } both;                                    \
    both.from = words;                         \
    return both.to;                            \
  }
