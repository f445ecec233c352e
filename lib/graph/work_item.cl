// A work-item's place in its device's part, which the rewriter passes to functions that ask for it.
typedef struct {
  ulong3 id, count, group_size;
} osc_item;

ulong osc_get_axis(ulong3 axes, uint dimension, ulong beyond) {
  return dimension == 0 ? axes.x : dimension == 1 ? axes.y : dimension == 2 ? axes.z : beyond;
}

size_t osc_get_global_id(uint dimension, osc_item self) {
  return osc_get_axis(self.id, dimension, 0);
}

size_t osc_get_global_size(uint dimension, osc_item self) {
  return osc_get_axis(self.count, dimension, 1);
}

size_t osc_get_group_id(uint dimension, osc_item self) {
  return osc_get_axis(self.id / self.group_size, dimension, 0);
}

size_t osc_get_num_groups(uint dimension, osc_item self) {
  return osc_get_axis((self.count + self.group_size - 1) / self.group_size, dimension, 1);
}
