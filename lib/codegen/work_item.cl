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

// PoCL 7 drops the code that asks for these with a dimension that is not a constant. A choice
// between three calls would be merged into such a one.
#ifdef OSC_NEEDS_CONSTANT_AXES
#define OSC_BY_AXIS(name, beyond)                                                \
  __attribute__((always_inline)) size_t osc_get_any_##name(uint dimension) {     \
    const size_t all[4] = {get_##name(0), get_##name(1), get_##name(2), beyond}; \
    return all[dimension < 3 ? dimension : 3];                                   \
  }
OSC_BY_AXIS(global_offset, 0)
OSC_BY_AXIS(group_id, 0)
OSC_BY_AXIS(num_groups, 1)
#undef OSC_BY_AXIS
#define get_global_offset osc_get_any_global_offset
#define get_group_id osc_get_any_group_id
#define get_num_groups osc_get_any_num_groups
#endif
