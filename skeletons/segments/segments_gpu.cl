// A work-item folds OSC_ITEMS neighbours and begins anew at each head, so the work is the same
// whatever the lengths of the segments. The results pass through local memory to be written in
// order.

#define OSC_ITEMS (OSC_LOADS * OSC_PACK)
#define OSC_TILE (OSC_GROUP * OSC_ITEMS)
#if defined(__x86_64__) || defined(__aarch64__)
#define OSC_FOR_ITEMS(k, first) OSC_SCALAR_LOOP for (uint k = first; k < OSC_ITEMS; ++k)
#else
#define OSC_FOR_ITEMS(k, first) OSC_UNROLL for (uint k = first; k < OSC_ITEMS; ++k)
#endif

// Gaps spread strides that are powers of two over the banks. Between totals, they are worth their
// arithmetic only where nearly every element ends a segment.
#define OSC_PACK_PLACE(pack) ((pack) + (pack) / 8)
#define OSC_PLACE(k) ((k) + (OSC_DENSE ? (k) / 32 : 0))

typedef union {
  osc_element item[OSC_PACK];
  osc_word words[OSC_WORDS(osc_element, osc_word)];
} osc_pack;

#if OSC_SMALL
#define OSC_MOVE_PACK(to, from)                                                         \
  OSC_UNROLL for (uint w = 0; w < OSC_WORDS(osc_element, osc_word); ++w)(to).words[w] = \
      (from).words[w];
#else
#define OSC_MOVE_PACK(to, from) (to) = (from);
#endif

typedef union {
  osc_pack packs[OSC_PACK_PLACE(OSC_GROUP * OSC_LOADS)];
  osc_element totals[OSC_PLACE(OSC_TILE)];
} osc_staged;

// Neighbours read neighbouring packs of a whole tile.
OSC_INLINE void osc_read_tile(OSC_PARAMETERS, ulong first, local osc_staged* staged) {
  osc_pack packs[OSC_LOADS];
  OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
    osc_load_pack(first + (load * OSC_GROUP + get_local_id(0)) * OSC_PACK, packs[load].item);
  }
  OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
    OSC_MOVE_PACK(staged->packs[OSC_PACK_PLACE(load * OSC_GROUP + (uint)get_local_id(0))],
                  packs[load])
  }
}

// Gives the running totals of the elements from i on that are `wanted`, anew from each of the
// `firsts`. The last place gets the last of them.
OSC_INLINE void osc_run_through(OSC_PARAMETERS, bool is_whole, local osc_staged* staged, ulong i,
                                uint wanted, uint firsts, osc_element* items) {
  if (is_whole) {
    OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
      osc_pack pack;
#if OSC_LOADS == 1
      osc_load_pack(i, pack.item);
#else
      OSC_MOVE_PACK(pack, staged->packs[OSC_PACK_PLACE((uint)get_local_id(0) * OSC_LOADS + load)])
#endif
      OSC_FOR_PACK(k) items[load * OSC_PACK + k] = pack.item[k];
    }
    OSC_FOR_ITEMS(k, 1) if ((firsts >> k & 1) == 0) items[k] = osc_function(items[k - 1], items[k]);
  } else if (wanted != 0) {
    OSC_FOR_ITEMS(k, 0) if (wanted >> k & 1) items[k] = osc_load(i + k);
    OSC_FOR_ITEMS(k, 1) {
      if ((wanted >> k & 1) == 0) {
        items[k] = items[k - 1];
      } else if ((firsts >> k & 1) == 0) {
        items[k] = osc_function(items[k - 1], items[k]);
      }
    }
  }
}

#if OSC_TAILS
// In any order, each work-item folds every so many packs, and the group joins them only once.
OSC_INLINE osc_entry osc_fold_striped(OSC_PARAMETERS, ulong begin, ulong end) {
  osc_entry own = osc_no_entry();
  const ulong first =
      OSC_PACKS_ALLOWED ? min((begin + OSC_ITEMS - 1) / OSC_ITEMS * OSC_ITEMS, end) : end;
  const ulong last = end - (end - first) % OSC_TILE;
  for (ulong tile = first + get_local_id(0) * OSC_PACK; tile < last; tile += OSC_TILE) {
    osc_element items[OSC_ITEMS];
    OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; k += OSC_PACK)
        osc_load_pack(tile + k * OSC_GROUP, items + k);
    OSC_FOR_ITEMS(k, 1) items[0] = osc_function(items[0], items[k]);
    own = osc_join(own, ((osc_entry){items[0], 0}));
  }
  OSC_FEW_AT_ONCE for (ulong k = get_local_id(0); k < (first - begin) + (end - last);
                       k += OSC_GROUP) {
    own = osc_join(
        own,
        ((osc_entry){osc_load(k < first - begin ? begin + k : last + (k - (first - begin))), 0}));
  }
  return own;
}
#elif OSC_SCANS
OSC_INLINE void osc_stage(OSC_PARAMETERS, osc_element* items, uint wanted, uint firsts,
                          osc_element earlier, local osc_staged* staged) {
  const uint continuing = wanted & ~firsts & (firsts - 1);
  OSC_FOR_ITEMS(k, 0) if (continuing >> k & 1) items[k] = osc_function(earlier, items[k]);
#if OSC_HAS_START
  OSC_FOR_ITEMS(k, 0) {
    const osc_element own = items[k];
    items[k] = (wanted & ~firsts) >> k & 1 ? osc_from_start(earlier) : osc_start;
    earlier = own;
  }
#endif
  OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
    osc_pack pack;
    OSC_FOR_PACK(k) pack.item[k] = items[load * OSC_PACK + k];
    OSC_MOVE_PACK(staged->packs[OSC_PACK_PLACE((uint)get_local_id(0) * OSC_LOADS + load)], pack)
  }
}

OSC_INLINE void osc_write(OSC_PARAMETERS, local osc_staged* staged, ulong first, uint count) {
  if (OSC_STORE_PACKS_ALLOWED && count == OSC_TILE) {
    OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
      const uint place = load * OSC_GROUP + get_local_id(0);
      osc_pack pack;
      OSC_MOVE_PACK(pack, staged->packs[OSC_PACK_PLACE(place)])
      osc_store_many(OSC_ARGUMENTS, first + place * OSC_PACK, pack.item);
    }
  } else {
    OSC_SCALAR_LOOP for (uint k = get_local_id(0); k < count; k += OSC_GROUP) {
      osc_store(first + k, staged->packs[OSC_PACK_PLACE(k / OSC_PACK)].item[k % OSC_PACK]);
    }
  }
}
#else
OSC_INLINE void osc_stage(OSC_PARAMETERS, const osc_element* items, uint ends, bool continues,
                          osc_element earlier, local osc_staged* staged, uint first) {
  if (ends == 0) return;
  local osc_element* const totals = staged->totals;
  uint place = first;
  OSC_FOR_ITEMS(k, 0) {
    if (ends >> k & 1) {
      totals[OSC_PLACE(place)] = items[k];
      ++place;
    }
  }
  if (continues) totals[OSC_PLACE(first)] = osc_function(earlier, totals[OSC_PLACE(first)]);
}

OSC_INLINE void osc_write(OSC_PARAMETERS, local osc_staged* staged, ulong first, uint count) {
  OSC_FEW_AT_ONCE for (uint k = get_local_id(0); k < count; k += OSC_GROUP) {
    osc_store(first + k, osc_from_start(staged->totals[OSC_PLACE(k)]));
  }
}
#endif

OSC_KERNEL osc_fold_segments(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
#if !OSC_TAILS || OSC_ORDERED
  local osc_staged staged;
#endif
  local osc_entry shared[OSC_SHARED_ENTRIES];
  const osc_segments map = OSC_SEGMENT_MAP;
  const osc_share own = osc_share_of(OSC_ARGUMENTS, map, share);
  const ulong segment = osc_segment_of(map, osc_first + own.begin);
  const ulong first_result = OSC_SCANS ? own.begin : segment - first_total;
  osc_entry so_far = osc_carry_of(OSC_AT(osc_stored_entry, entries), has_carry);
  // Where segments are long, the few groups in which one ends would work on alone. So the first
  // launch also folds what comes before a share's only end, if there are `leads`.
  const bool has_lead = leads != 0 && map.starts[segment + 1] == osc_first + own.tail;
  global osc_stored_entry* const lead = OSC_AT(osc_stored_entry, leads) + get_group_id(0);

#if OSC_TAILS && !OSC_ORDERED
  OSC_SCALAR_LOOP for (uint round = has_lead ? 0 : 1; round < 2; ++round) {
    so_far = osc_no_entry();
    osc_scan_entries(OSC_ARGUMENTS,
                     osc_fold_striped(OSC_ARGUMENTS, round == 0 ? own.begin : own.tail,
                                      round == 0 ? own.tail : own.end),
                     &so_far, shared);
    if (round == 0 && get_local_id(0) == 0) lead->entry = so_far;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#else
#if !OSC_TAILS && !OSC_SCANS
  if (has_lead && get_local_id(0) == 0) {
    const bool continues = map.starts[segment] < osc_first + own.begin;
    osc_store(first_result,
              osc_from_start(osc_join(continues ? so_far : osc_no_entry(), lead->entry).total));
  }
#endif
  // These count within the share.
  const uint begin = OSC_TAILS ? own.tail - own.begin : 0;
  const uint end = has_lead ? 0 : (OSC_TAILS || OSC_SCANS ? own.end : own.tail) - own.begin;
  for (uint tile = begin - begin % OSC_ITEMS; tile < end; tile += OSC_TILE) {
    const uint i = min(tile + (uint)get_local_id(0) * OSC_ITEMS, end), skipped = max(begin, i) - i;
    const uint wanted = (1ul << min(end - i, (uint)OSC_ITEMS)) - (1u << skipped);
    const ulong marks = OSC_TAILS ? 0 : osc_heads_from(map, osc_first + own.begin + i);
    const uint firsts = marks & wanted, ends = OSC_SCANS ? wanted : marks >> 1 & wanted;
    const bool is_whole = OSC_PACKS_ALLOWED && tile >= begin && tile + OSC_TILE <= end;
#if OSC_LOADS > 1
    if (is_whole) osc_read_tile(OSC_ARGUMENTS, own.begin + tile, &staged);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    osc_element items[OSC_ITEMS] = {};
    osc_run_through(OSC_ARGUMENTS, is_whole, &staged, own.begin + i, wanted,
                    OSC_TAILS ? 1u << skipped : firsts, items);

    const osc_entry entry = {items[OSC_ITEMS - 1], popcount(ends) * OSC_ONE_END |
                                                       (wanted == 0 ? OSC_ABSENT : 0) |
                                                       (firsts != 0 ? OSC_RESTARTS : 0)};
    const uint done = so_far.state / OSC_ONE_END;
    const osc_entry earlier = osc_scan_entries(OSC_ARGUMENTS, entry, &so_far, shared);
#if OSC_SCANS
    osc_stage(OSC_ARGUMENTS, items, wanted, firsts, earlier.total, &staged);
#elif !OSC_TAILS
    osc_stage(OSC_ARGUMENTS, items, ends, (firsts & 1) == 0, earlier.total, &staged,
              earlier.state / OSC_ONE_END - done);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
#if !OSC_TAILS
    osc_write(OSC_ARGUMENTS, &staged, first_result + done, so_far.state / OSC_ONE_END - done);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
#endif

#if OSC_TAILS
  so_far.state = so_far.state & OSC_ABSENT | (own.restarts ? OSC_RESTARTS : 0);
  if (get_local_id(0) == 0) OSC_AT(osc_stored_entry, entries)[get_group_id(0)].entry = so_far;
#else
  OSC_STORE_SPARE();
#endif
}
