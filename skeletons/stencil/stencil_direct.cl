// One work-item a cell, with windows that look straight into the inputs. This serves windows too
// large for local memory, and functions that use work-items. Those may hold barriers, so no test
// surrounds them: a row's last, smaller group is a second launch that skips the cells before it.

#define OSC_INPUT_BUFFER(k) , OSC_BUFFER(in##k)
#if OSC_FILLS
#define OSC_DECLARE_FILL(k) const osc_input##k fill##k = osc_fill##k;
#define OSC_FILL(k) &fill##k
#else
#define OSC_DECLARE_FILL(k)
#define OSC_FILL(k) 0
#endif
#define OSC_CELL(k) OSC_AT(osc_input##k, in##k)[osc_source(grid, x, y, z)]
#define OSC_WINDOW(k)                                                                 \
  ((osc_parameter##k){OSC_FILL(k),                                                    \
                      0,                                                              \
                      OSC_AT(osc_input##k, in##k),                                    \
                      {OSC_FRAME(osc_in_global, x, y, z), grid->x.size, grid->y.size, \
                       grid->z.size, first, OSC_BORDER}})

#define OSC_AXES(member) convert_ulong3((long3)(grid->x.member, grid->y.member, grid->z.member))
#undef OSC_ITEM
#define OSC_ITEM                                                                         \
  (osc_item) {                                                                           \
    convert_ulong3((long3)(x, y, z)) - OSC_AXES(begin), OSC_AXES(end) - OSC_AXES(begin), \
        (ulong3)(OSC_GROUP, 1, 1)                                                        \
  }

kernel void osc_stencil(OSC_STENCIL_PARAMETERS OSC_EACH_INPUT(OSC_INPUT_BUFFER), ulong across,
                        ulong down, ulong skipped) {
  const osc_grid whole = OSC_GRID(1);
  const osc_grid* grid = &whole;
  const uint3 group = osc_group_place(across, down);
  const long x = grid->x.begin + skipped + (long)group.x * OSC_GROUP + get_local_id(0);
  const long y = grid->y.begin + group.y;
  const long z = grid->z.begin + group.z;
#if !OSC_ITEMS
  if (x >= grid->x.end) return;
#endif
  OSC_EACH_INPUT(OSC_DECLARE_FILL)
  const osc_result result = OSC_APPLY(OSC_WINDOW, OSC_CELL);
  const long target = osc_target(grid, x, y, z);
  OSC_EACH_OUTPUT(OSC_STORE)
}
