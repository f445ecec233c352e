// For a GPU and a few constant offsets. A work-item takes a block of cells and its surroundings
// into registers; the compiler drops the loads that the function never looks at.

#define OSC_WIDE (OSC_LEFT + OSC_PACK + OSC_RIGHT)
#define OSC_TALL (OSC_UP + OSC_BLOCK_Y + OSC_DOWN)
#define OSC_DEEP (OSC_FRONT + OSC_BLOCK_Z + OSC_BACK)

#define OSC_DECLARE_CELLS(k) osc_input##k cells##k[OSC_DEEP * OSC_TALL * OSC_WIDE];
#define OSC_KEEP(k) \
  cells##k[(dz * OSC_TALL + dy) * OSC_WIDE + dx] = OSC_OR_FILL(k, outside, OSC_INPUT(line[dx], k));
#define OSC_CELL(k) cells##k[cell]
#define OSC_WINDOW(k)                  \
  ((osc_parameter##k){cells##k + cell, \
                      0,               \
                      0,               \
                      {OSC_FRAME(osc_in_private, x + dx, y + dy, z + dz), OSC_WIDE, OSC_TALL}})

#define OSC_COLLECT(k) pack##k.item[dx] = OSC_OUTPUT(result, k);

// The block's first cell is in the grid, and all of a `whole` one, so few places need a test.
#define OSC_IS_BEYOND(axis, place, offset, length) \
  (offset < 0 ? place < 0 : offset >= (whole ? length : 1) && place >= grid->axis.size)

// See osc_share, for a block with its surroundings.
typedef struct {
  long x[OSC_WIDE], y[OSC_TALL], z[OSC_DEEP];
} osc_shares;

// `whole` is a constant at each call: all of the block is to be computed, and its packs are
// aligned.
OSC_INLINE void osc_block(OSC_PARAMETERS, const osc_grid* grid, const osc_shares* shares, long x,
                          long y, long z, bool whole) {
  const bool packed = whole && OSC_PACK > 1;
  OSC_EACH_INPUT(OSC_DECLARE_CELLS)
  OSC_UNROLL for (int dz = 0; dz < OSC_DEEP; ++dz) {
    OSC_UNROLL for (int dy = 0; dy < OSC_TALL; ++dy) {
      const long row = y + dy - OSC_UP, plane = z + dz - OSC_FRONT;
      osc_inputs line[OSC_WIDE];
      const long start = shares->z[dz] + shares->y[dy];
      if (packed) osc_load_pack(start + shares->x[OSC_LEFT], line + OSC_LEFT);
      OSC_UNROLL for (int dx = 0; dx < OSC_WIDE; ++dx) {
        const long column = x + dx - OSC_LEFT;
        const bool in_pack = packed && dx >= OSC_LEFT && dx < OSC_LEFT + OSC_PACK;
        if (!in_pack) line[dx] = osc_load(start + shares->x[dx]);
        const bool is_beyond = OSC_IS_BEYOND(x, column, dx - OSC_LEFT, OSC_PACK) ||
                               OSC_IS_BEYOND(y, row, dy - OSC_UP, OSC_BLOCK_Y) ||
                               OSC_IS_BEYOND(z, plane, dz - OSC_FRONT, OSC_BLOCK_Z);
        const bool outside = OSC_FILLS && is_beyond;
        OSC_EACH_INPUT(OSC_KEEP)
      }
    }
  }

  OSC_UNROLL for (int dz = 0; dz < OSC_BLOCK_Z; ++dz) {
    OSC_UNROLL for (int dy = 0; dy < OSC_BLOCK_Y; ++dy) {
      OSC_EACH_OUTPUT(OSC_DECLARE_RESULTS)
      OSC_UNROLL for (int dx = 0; dx < OSC_PACK; ++dx) {
        if (whole || (x + dx < grid->x.end && y + dy < grid->y.end && z + dz < grid->z.end)) {
          const int cell = ((OSC_FRONT + dz) * OSC_TALL + OSC_UP + dy) * OSC_WIDE + OSC_LEFT + dx;
          OSC_APPLY(result, OSC_WINDOW, OSC_CELL);
          if (packed) {
            OSC_EACH_OUTPUT(OSC_COLLECT)
          } else {
            const long target = osc_target(grid, x + dx, y + dy, z + dz);
            osc_store(target, result);
          }
        }
      }
      if (packed) {
        const long target = osc_target(grid, x, y + dy, z + dz);
        OSC_STORE_RESULTS(target);
      }
    }
  }
}

OSC_INLINE void osc_block_at(OSC_PARAMETERS, const osc_grid* grid, long x, long y, long z) {
  osc_shares shares;
  OSC_UNROLL for (int k = 0; k < OSC_WIDE; ++k) shares.x[k] = osc_share(grid, 1, x + k - OSC_LEFT);
  OSC_UNROLL for (int k = 0; k < OSC_TALL; ++k) shares.y[k] = osc_share(grid, 2, y + k - OSC_UP);
  OSC_UNROLL for (int k = 0; k < OSC_DEEP; ++k) shares.z[k] = osc_share(grid, 3, z + k - OSC_FRONT);
  const bool aligned =
      OSC_PACK == 1 || (OSC_PACKS_ALLOWED && OSC_STORE_PACKS_ALLOWED &&
                        (ulong)(OSC_RANK == 1 ? shares.x[OSC_LEFT] : grid->x.size) % OSC_PACK == 0);
  if (aligned && x + OSC_PACK <= grid->x.end && y + OSC_BLOCK_Y <= grid->y.end &&
      z + OSC_BLOCK_Z <= grid->z.end) {
    osc_block(OSC_ARGUMENTS, grid, &shares, x, y, z, true);
  } else if (OSC_PACK * OSC_BLOCK_Y * OSC_BLOCK_Z > 1) {
    osc_block(OSC_ARGUMENTS, grid, &shares, x, y, z, false);
  }
}

// A group is 2^width_bits blocks wide.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_stencil(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_grid grid = OSC_GRID(1);
  const uint3 group = osc_group_place(across, down);
  const uint item = get_local_id(0), bits = width_bits;
  const long x = grid.x.begin + (((long)group.x << bits) + (item & ((1 << bits) - 1))) * OSC_PACK;
  const long y =
      OSC_RANK < 2
          ? 0
          : grid.y.begin + ((long)group.y * (OSC_GROUP >> bits) + (item >> bits)) * OSC_BLOCK_Y;
  const long z = grid.z.begin + (long)group.z * OSC_BLOCK_Z;
  if (x < grid.x.end && y < grid.y.end) osc_block_at(OSC_ARGUMENTS, &grid, x, y, z);
  OSC_END_FOLDS(get_group_id(0));
}
