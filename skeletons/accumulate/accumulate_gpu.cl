// A group takes a tile of columns and rows, so that its work-items read close together in a frame.
// Each holds OSC_CELLS cells along the slowest axis, which share what the function computes from
// the other coordinates, and whose reads are under way together.

// If a check fails among whole cells, they are done again one by one, which says what it was.
#undef OSC_QUIET
#define OSC_QUIET quiet

#define OSC_AXIS (OSC_RANK - 1)

#if OSC_RANK == 1
#define OSC_POSITION(slab) (slab)
#elif OSC_RANK == 2
#define OSC_POSITION(slab) ((osc_parameter1){at[0], slab, 0})
#else
#define OSC_POSITION(slab) ((osc_parameter1){at[0], at[1], slab})
#endif

#define OSC_FOR_CELLS(c) OSC_UNROLL for (uint c = 0; c < OSC_CELLS; ++c)

// The test costs next to nothing, and lets one kernel take any remainder.
#define OSC_FOLD_ALL(k)                                                                   \
  if (frames > k) {                                                                       \
    OSC_FOR_CELLS(c) cells[c] = osc_function##k(cells[c], OSC_POSITION(slab + c * step)); \
  }
#define OSC_FOLD_ONE(k) \
  if (frames > k) cell = osc_function##k(cell, OSC_POSITION(slab + c * step));

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1), flatten)) void osc_accumulate(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const uint frames = frame_count;
  const uint group = get_group_id(0), lane = get_local_id(0), line = group / (uint)across;
  const uint tile[3] = {group % (uint)across, line % (uint)down, line / (uint)down};
  const uint side[3] = {1u << width_bits, OSC_GROUP >> width_bits, 1};
  const uint inside[3] = {lane & (side[0] - 1), lane >> width_bits, 0};
  ulong at[3];
  OSC_UNROLL for (uint d = 0; d < 3; ++d) {
    at[d] = (ulong)tile[d] * (side[d] * (d == OSC_AXIS ? OSC_CELLS : 1)) + inside[d];
  }
  if (OSC_RANK > 1 && at[0] >= columns) return;
  if (OSC_RANK > 2 && at[1] >= rows) return;

  const uint step = side[OSC_AXIS];
  const ulong stride = step * (OSC_RANK > 1 ? columns : 1) * (OSC_RANK > 2 ? rows : 1);
  const long slab = first_slab + at[OSC_AXIS];
  global osc_element* own = OSC_AT(osc_element, target) + (at[2] * rows + at[1]) * columns + at[0];
  if (at[OSC_AXIS] + (OSC_CELLS - 1) * step < slabs) {
    uint failed = 0;
    uint* const quiet = OSC_CHECKS_QUIETLY ? &failed : 0;
    osc_element cells[OSC_CELLS];
    OSC_FOR_CELLS(c) cells[c] = own[c * stride];
    OSC_EACH_FUNCTION(OSC_FOLD_ALL)
    if (!failed) {
      OSC_FOR_CELLS(c) own[c * stride] = cells[c];
      return;
    }
  }
  if (OSC_CELLS > 1 || OSC_CHECKS_QUIETLY) {
    uint* const quiet = 0;
    OSC_SCALAR_LOOP for (uint c = 0; c < OSC_CELLS && at[OSC_AXIS] + c * step < slabs; ++c) {
      osc_element cell = own[c * stride];
      OSC_EACH_FUNCTION(OSC_FOLD_ONE)
      own[c * stride] = cell;
    }
  }
}
