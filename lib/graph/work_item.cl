// A work-item's place in its device's part, which the rewriter passes to functions that ask for it.
typedef struct {
  ulong id, count, group_size;
} osc_item;

size_t osc_get_global_id(uint dimension, osc_item self) { return dimension == 0 ? self.id : 0; }

size_t osc_get_global_size(uint dimension, osc_item self) {
  return dimension == 0 ? self.count : 1;
}

size_t osc_get_group_id(uint dimension, osc_item self) {
  return dimension == 0 ? self.id / self.group_size : 0;
}

size_t osc_get_num_groups(uint dimension, osc_item self) {
  return dimension == 0 ? (self.count + self.group_size - 1) / self.group_size : 1;
}
