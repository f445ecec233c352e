// What the shapes of Stencil share. A launch computes the slabs from `first_slab` to `end_slab` of
// a grid of `planes` by `rows` by `columns`, from buffers that begin at its element `first`.

#define OSC_BEFORE (int3)(OSC_LEFT, OSC_UP, OSC_FRONT)
#define OSC_AFTER (int3)(OSC_RIGHT, OSC_DOWN, OSC_BACK)
#define OSC_FILLS (OSC_BORDER == 0)
#define OSC_WRAPS (OSC_BORDER == osc_wrap_border)

typedef struct {
  long size;
  // The cells to compute.
  long begin, end;
  // The first and last that may be read for them, before the border is applied.
  long lowest, highest;
} osc_axis;

typedef struct {
  osc_axis x, y, z;
  long first;
} osc_grid;

OSC_INLINE osc_axis osc_make_axis(int number, long size, long first_slab, long end_slab,
                                  long before, long after) {
  if (number > OSC_RANK) return (osc_axis){1, 0, 1, 0, 0};
  const long begin = number == OSC_RANK ? first_slab : 0;
  const long end = number == OSC_RANK ? end_slab : size;
  if (OSC_BORDER > osc_clamp_border) {
    return (osc_axis){size, begin, end, begin - before, end - 1 + after};
  }
  return (osc_axis){size, begin, end, max(begin - before, 0L), min(end + after, size) - 1};
}

#define OSC_GRID(steps)                                                                            \
  {                                                                                                \
    osc_make_axis(1, columns, first_slab, end_slab, (steps)*OSC_LEFT, (steps)*OSC_RIGHT),          \
        osc_make_axis(2, rows, first_slab, end_slab, (steps)*OSC_UP, (steps)*OSC_DOWN),            \
        osc_make_axis(3, planes, first_slab, end_slab, (steps)*OSC_FRONT, (steps)*OSC_BACK), first \
  }

// The place to read for any place. It is in the buffers even where no cell needs it.
OSC_INLINE long osc_place(osc_axis axis, long place) {
  place = min(max(place, axis.lowest), axis.highest);
  return OSC_BORDER > osc_clamp_border ? osc_inside(place, axis.size, OSC_BORDER) : place;
}

// The share of one axis in a cell's index in the buffers. Axes are numbered from 1.
OSC_INLINE long osc_share(const osc_grid* grid, int number, long place) {
  if (number > OSC_RANK) return 0;
  const long stride = number == 1 ? 1 : grid->x.size * (number == 2 ? 1 : grid->y.size);
  const osc_axis axis = number == 1 ? grid->x : number == 2 ? grid->y : grid->z;
  const long share = osc_place(axis, place) * stride - (number == OSC_RANK ? grid->first : 0);
  return OSC_WRAPS && share < 0 ? share + axis.size * stride : share;
}

// The index in the buffers of the cell that stands for this one.
OSC_INLINE long osc_source(const osc_grid* grid, long x, long y, long z) {
  return osc_share(grid, 3, z) + osc_share(grid, 2, y) + osc_share(grid, 1, x);
}

OSC_INLINE long osc_target(const osc_grid* grid, long x, long y, long z) {
  return ((z - grid->z.begin) * grid->y.size + y - grid->y.begin) * grid->x.size + x -
         grid->x.begin;
}

// The reverse of osc_target.
OSC_INLINE long3 osc_cell_of(const osc_grid* grid, ulong target) {
  const ulong line = OSC_RANK < 2 ? 0 : target / grid->x.size;
  const ulong layer = OSC_RANK < 3 ? 0 : line / grid->y.size;
  return (long3)(grid->x.begin + (target - line * grid->x.size),
                 grid->y.begin + (line - layer * grid->y.size), grid->z.begin + layer);
}

OSC_INLINE bool osc_is_outside(const osc_grid* grid, long x, long y, long z) {
  return ((ulong)x >= grid->x.size) | ((ulong)y >= grid->y.size) | ((ulong)z >= grid->z.size);
}

#if OSC_FILLS
#define OSC_OR_FILL(k, outside, value) ((outside) ? osc_fill##k : (value))
#else
#define OSC_OR_FILL(k, outside, value) (value)
#endif

// The members of an osc_frame up to the position.
#define OSC_FRAME(space, x, y, z)                                                    \
  space, OSC_CHECKED, OSC_REACH_LEFT, OSC_REACH_RIGHT, OSC_REACH_UP, OSC_REACH_DOWN, \
      OSC_REACH_FRONT, OSC_REACH_BACK, x, y, z

// A pack of results for each output.
#define OSC_DECLARE_RESULTS(k) OSC_DECLARE_PACK(pack##k, osc_output##k, osc_output##k##_word)
#define OSC_RESULT_PACK(k) , pack##k.item
#define OSC_STORE_RESULTS(target) \
  osc_store_many(OSC_ARGUMENTS, target OSC_EACH_OUTPUT(OSC_RESULT_PACK))

// The work-group's place among `across` by `down` groups in each layer.
OSC_INLINE uint3 osc_group_place(uint across, uint down) {
  const uint group = get_group_id(0);
  if (OSC_RANK == 1) return (uint3)(group, 0, 0);
  const uint line = group / across;
  const uint layer = OSC_RANK == 2 ? 0 : line / down;
  return (uint3)(group - line * across, line - layer * down, layer);
}
