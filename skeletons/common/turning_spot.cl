// A gap after each row spreads a column over the banks of local memory.
#define OSC_DECLARE_SLOT(slot) osc_slot##slot of##slot[OSC_SIDE][OSC_SIDE + 1];
typedef struct {
  OSC_EACH_SLOT(OSC_DECLARE_SLOT)
} osc_tile;

typedef struct {
  ulong column, row, plane;
  uint x, y;
  local osc_tile* tile;
} osc_spot;

#define OSC_IN_TILE(slot, k) osc_here.tile->of##slot[osc_here.y][osc_here.x + k]
