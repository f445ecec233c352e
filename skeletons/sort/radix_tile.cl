// The steps in which a group sorts a tile by one digit in local memory, so that neighbours then
// write neighbouring records. A warp has OSC_ITEMS rows of the tile, with one key a lane.
//
// `count` is the number of records in the tile. Where it is a constant, the tests against it go.

// Without look-back, a warp is only a name for work-items that share their counts.
#define OSC_LANES (OSC_LOOKS_BACK ? 32 : OSC_GROUP < 16 ? OSC_GROUP : 16)
#define OSC_WARPS (OSC_GROUP / OSC_LANES)
#define OSC_TILE (OSC_GROUP * OSC_ITEMS)
#define OSC_LANE ((uint)get_local_id(0) % OSC_LANES)
#define OSC_WARP ((uint)get_local_id(0) / OSC_LANES)
#define OSC_IN_TILE(row) ((OSC_WARP * OSC_ITEMS + (row)) * OSC_LANES + OSC_LANE)
#define OSC_EXISTS(i) (count == OSC_TILE || (i) < count)

// Larger values go straight to their places.
#if OSC_SMALL_VALUES
typedef osc_value osc_small_value;
#else
typedef uchar osc_small_value;
#endif

typedef struct {
  union {
    osc_element keys[OSC_TILE];
    osc_small_value values[OSC_TILE];
  } sorted;
  // What turns a place in the sorted tile into one in the result.
  ulong offsets[OSC_DIGITS];
  // First a warp's count of each digit, then the place of its next such key.
  uint places[OSC_WARPS][OSC_DIGITS];
} osc_tile;

typedef struct {
  osc_element keys[OSC_ITEMS];
  osc_small_value values[OSC_ITEMS];
  uint places[OSC_ITEMS];
} osc_held;

#if OSC_LOOKS_BACK

// Gives the lanes that have one digit consecutive places, in their order.
OSC_INLINE uint osc_take_place(local osc_tile* tile, uint digit) {
  uint alike = ~0U;
  OSC_UNROLL for (uint bit = 1; bit < OSC_DIGITS; bit *= 2) {
    uint agree;
    __asm__ __volatile__(
        "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;"
        "  @!p not.b32 %0, %0; }"
        : "=r"(agree)
        : "r"(digit & bit));
    alike &= agree;
  }
  volatile local uint* next = &tile->places[OSC_WARP][digit];
  const uint place = *next + popcount(alike & ((1U << OSC_LANE) - 1));
  __asm__ __volatile__("bar.warp.sync -1;" ::: "memory");
  if (alike >> OSC_LANE == 1) *next = place + 1;
  __asm__ __volatile__("bar.warp.sync -1;" ::: "memory");
  return place;
}

// Lanes past the end take part with a key of 0. They come last, so they take no other's place.
OSC_INLINE void osc_count_keys(local osc_tile* tile, osc_held* held, uint count, uint shift) {
  OSC_FOR_ITEMS(k) {
    const uint digit = osc_digit(held->keys[k], shift);
    if (OSC_EXISTS(OSC_IN_TILE(k))) atomic_inc(&tile->places[OSC_WARP][digit]);
  }
}

#define OSC_PLACE_OF(k, digit) osc_take_place(tile, digit)

#else

// Also leaves each key's place among the warp's keys with its digit. A lane shows its digit by a
// bit below the count, and then turns that bit into one more of the count. Since both are
// additions, the second can mingle with the first of the next row.
OSC_INLINE void osc_count_keys(local osc_tile* tile, osc_held* held, uint count, uint shift) {
  const uint own = 1U << OSC_LANE;
  OSC_FOR_ITEMS(k) {
    local uint* const word = &tile->places[OSC_WARP][osc_digit(held->keys[k], shift)];
    const bool exists = OSC_EXISTS(OSC_IN_TILE(k));
    atomic_add(word, exists ? own : 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    held->places[k] = (*word >> OSC_LANES) + popcount(*word & (own - 1));
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(word, exists ? (1U << OSC_LANES) - own : 0);
  }
}

#define OSC_PLACE_OF(k, digit) held->places[k] + tile->places[OSC_WARP][digit]

#endif

// Needs a barrier before the next step.
OSC_INLINE void osc_clear_tile(local osc_tile* tile) {
  for (uint d = 0; d < OSC_DIGITS; d += OSC_LANES) tile->places[OSC_WARP][d + OSC_LANE] = 0;
}

OSC_INLINE void osc_count_tile(local osc_tile* tile, osc_held* held, global const osc_element* keys,
                               uint count, uint shift) {
  keys += OSC_IN_TILE(0);
  OSC_FOR_ITEMS(k) held->keys[k] = OSC_EXISTS(OSC_IN_TILE(k)) ? keys[k * OSC_LANES] : 0;
  osc_count_keys(tile, held, count, shift);
  barrier(CLK_LOCAL_MEM_FENCE);
}

#define OSC_COUNT_OF(warp, digit) (tile->places[warp][digit] >> (OSC_LOOKS_BACK ? 0 : OSC_LANES))

OSC_INLINE uint osc_count_of(local osc_tile* tile, uint digit) {
  uint count = 0;
  OSC_UNROLL for (uint w = 0; w < OSC_WARPS; ++w) count += OSC_COUNT_OF(w, digit);
  return count;
}

// Makes `place` that of the tile's first key with this digit, and returns the one after its last.
OSC_INLINE uint osc_begin_digit(local osc_tile* tile, uint digit, uint place) {
  OSC_UNROLL for (uint w = 0; w < OSC_WARPS; ++w) {
    const uint count = OSC_COUNT_OF(w, digit);
    tile->places[w][digit] = place;
    place += count;
  }
  return place;
}

// Follows osc_begin_digit for every digit.
OSC_INLINE void osc_sort_tile(local osc_tile* tile, osc_held* held, global const osc_value* values,
                              uint count, uint shift) {
  barrier(CLK_LOCAL_MEM_FENCE);
  OSC_FOR_ITEMS(k) {
    held->places[k] = OSC_PLACE_OF(k, osc_digit(held->keys[k], shift));
    if (OSC_EXISTS(OSC_IN_TILE(k))) tile->sorted.keys[held->places[k]] = held->keys[k];
  }
#if OSC_SMALL_VALUES
  values += OSC_IN_TILE(0);
  OSC_FOR_ITEMS(k) {
    if (OSC_EXISTS(OSC_IN_TILE(k))) held->values[k] = values[k * OSC_LANES];
  }
#endif
}

// Follows the setting of the offsets.
OSC_INLINE void osc_store_tile(local osc_tile* tile, const osc_held* held,
                               global const osc_value* values, osc_records to, uint count,
                               uint shift) {
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong item = get_local_id(0);
  uint digits[OSC_ITEMS];
  OSC_FOR_ITEMS(k) {
    const ulong i = item + k * OSC_GROUP;
    if (!OSC_EXISTS(i)) continue;
    const osc_element key = tile->sorted.keys[i];
    digits[k] = osc_digit(key, shift);
    to.keys[tile->offsets[digits[k]] + i] = key;
  }
#if OSC_SMALL_VALUES
  barrier(CLK_LOCAL_MEM_FENCE);
  OSC_FOR_ITEMS(k) {
    if (OSC_EXISTS(OSC_IN_TILE(k))) tile->sorted.values[held->places[k]] = held->values[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  OSC_FOR_ITEMS(k) {
    const ulong i = item + k * OSC_GROUP;
    if (OSC_EXISTS(i)) to.values[tile->offsets[digits[k]] + i] = tile->sorted.values[i];
  }
#elif OSC_VALUES
  OSC_SCALAR_LOOP for (uint k = 0; k < OSC_ITEMS && OSC_EXISTS(OSC_IN_TILE(k)); ++k) {
    const ulong offset = tile->offsets[osc_digit(held->keys[k], shift)];
    to.values[offset + held->places[k]] = values[OSC_IN_TILE(k)];
  }
#endif
}
