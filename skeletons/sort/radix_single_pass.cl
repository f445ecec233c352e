// Moves records to their places by one digit, reading each once (the Onesweep of Adinets and
// Merrill). A group has one tile, and work-item d finds out by look-back how many keys with digit d
// the tiles before it have. Like look_back.cl, it needs groups that progress side by side.
//
// A cell holds a state and a count of 30 bits, so a launch has fewer than 2^30 records. A pass
// leaves every cell at OSC_RUNNING_COUNT. The next one flips that bit, and so needs no clearing.

#define OSC_OWN_COUNT (1U << 30)
#define OSC_RUNNING_COUNT (1U << 31)

// `cells` are those of one digit. Several are read at once, since the nearest running count is
// usually some tiles away.
OSC_INLINE uint osc_look_back(volatile global uint* cells, uint tile, uint flip) {
  uint total = 0;
  for (bool done = false; !done;) {
    uint seen[OSC_LOOKS];
    OSC_UNROLL for (uint k = 0; k < OSC_LOOKS; ++k) {
      seen[k] = k < tile ? cells[(tile - 1 - k) * OSC_DIGITS] ^ flip : OSC_RUNNING_COUNT;
    }
    bool usable = true;
    OSC_UNROLL for (uint k = 0; k < OSC_LOOKS; ++k) {
      usable = usable && !done && seen[k] >= OSC_OWN_COUNT;
      if (usable) {
        total += seen[k];
        done = seen[k] >= OSC_RUNNING_COUNT;
        --tile;
      }
    }
  }
  return total % OSC_OWN_COUNT;
}

typedef struct {
  osc_records from;
  osc_records to;
  volatile global uint* cells;
  global const ulong* starts;
  global ulong* ends;
  uint shift, flip;
} osc_pass;

OSC_INLINE void osc_move_tile(osc_pass pass, local osc_tile* tile, local uint* counting,
                              uint number, uint count) {
  const uint first = number * OSC_TILE;
  const uint digit = get_local_id(0);
  const bool has_digit = digit < OSC_DIGITS;
  const uint flip = pass.flip;
  volatile global uint* cell = pass.cells + number * OSC_DIGITS + digit;

#if OSC_SMALL_VALUES
  OSC_UNROLL OSC_FOR_FETCHED(
      at, count, osc_value){OSC_PREFETCH_PACK(pass.from.values + first + at, OSC_FOR_LATER)}
#endif
  osc_held held;
  osc_count_tile(tile, &held, pass.from.keys + first, count, pass.shift);
  const uint own = has_digit ? osc_count_of(tile, digit) : 0;
  if (has_digit) *cell = (OSC_OWN_COUNT | own) ^ flip;
  uint all;
  const uint place = osc_count_before(own, counting, &all);
  if (has_digit) osc_begin_digit(tile, digit, place);
  osc_sort_tile(tile, &held, pass.from.values + first, count, pass.shift);
  if (has_digit) {
    const ulong start = pass.starts[digit];
    const uint before = osc_look_back(pass.cells + digit, number, flip);
    *cell = (OSC_RUNNING_COUNT | (before + own)) ^ flip;
    tile->offsets[digit] = start + before - place;
    if (number + 1 == get_num_groups(0)) pass.ends[digit] = start + before + own;
  }
  osc_store_tile(tile, &held, pass.from.values + first, pass.to, count, pass.shift);
}

// `starts` says where each digit's keys go, and `ends` then says the same for the next launch.
// `counter` starts as 0.
OSC_KERNEL(OSC_GROUP)
osc_sort_by_digit(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_tile tile;
  local uint counting[OSC_COUNTING_WORDS];
  local uint taken;
  if (get_local_id(0) == 0) taken = atomic_inc(OSC_AT(uint, counter));
  osc_clear_tile(&tile);
  barrier(CLK_LOCAL_MEM_FENCE);

  const osc_pass pass = {OSC_RECORDS_AT(from),         OSC_RECORDS_AT(to),  OSC_AT(uint, cells),
                         OSC_AT(ulong, starts),        OSC_AT(ulong, ends), shift,
                         flips ? OSC_RUNNING_COUNT : 0};
  const uint number = taken;
  const uint left = osc_count - number * OSC_TILE;
  if (left >= OSC_TILE) {
    osc_move_tile(pass, &tile, counting, number, OSC_TILE);
  } else {
    osc_move_tile(pass, &tile, counting, number, left);
  }
}
