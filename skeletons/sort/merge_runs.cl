// A launch merges pairs of sorted runs, and each group writes one tile of a pair's result.
//
// A pair has 2^`shift` tiles of `tile` records, of which the first `run` are its left run. `splits`
// says where the left run stands at the start of each tile. Its last entry is not 0 if they
// disagree.

typedef struct {
  ulong begin, middle, end;  // the pair
  ulong first, last;         // the tile
} osc_span;

osc_span osc_span_of(ulong number, ulong tile, ulong shift, ulong run, ulong count) {
  const ulong begin = (number >> shift << shift) * tile;
  return (osc_span){begin, min(begin + run, count), min(begin + (tile << shift), count),
                    number * tile, min((number + 1) * tile, count)};
}

// What a tile takes of each run.
typedef struct {
  ulong left, left_end;
  ulong right, right_end;
} osc_sources;

osc_sources osc_sources_of(osc_span span, global const ulong* split) {
  const ulong left_end = span.last == span.end ? span.middle : split[1];
  return (osc_sources){split[0], left_end, span.middle + span.first - split[0],
                       span.middle + span.last - left_end};
}

// Splits that disagree would lose records, so then every tile is copied as it is.
osc_sources osc_group_sources(osc_span span, global const ulong* splits) {
  const osc_sources own = osc_sources_of(span, splits + get_group_id(0));
  const osc_sources unchanged = {span.first, span.last, span.last, span.last};
  return splits[get_num_groups(0)] == 0 ? own : unchanged;
}
