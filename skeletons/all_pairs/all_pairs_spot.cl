typedef struct {
  ulong column, row, plane;
} osc_spot;
