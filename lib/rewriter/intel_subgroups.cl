// The functions that cl_intel_subgroups has beyond those of cl_khr_subgroups. Clang declares only
// the latter by itself.

#define OSC_SHUFFLES(T)                                                   \
  __attribute__((overloadable)) T intel_sub_group_shuffle(T, uint);       \
  __attribute__((overloadable)) T intel_sub_group_shuffle_xor(T, uint);   \
  __attribute__((overloadable)) T intel_sub_group_shuffle_up(T, T, uint); \
  __attribute__((overloadable)) T intel_sub_group_shuffle_down(T, T, uint);
#define OSC_WIDTHS(T) \
  OSC_SHUFFLES(T)     \
  OSC_SHUFFLES(T##2) OSC_SHUFFLES(T##3) OSC_SHUFFLES(T##4) OSC_SHUFFLES(T##8) OSC_SHUFFLES(T##16)
#define OSC_BLOCKS(n)                                                                           \
  __attribute__((overloadable)) uint##n intel_sub_group_block_read##n(global const uint*);      \
  __attribute__((overloadable)) uint##n intel_sub_group_block_read##n(image2d_t, int2);         \
  __attribute__((overloadable)) void intel_sub_group_block_write##n(global uint*, uint##n);     \
  __attribute__((overloadable)) void intel_sub_group_block_write##n(write_only image2d_t, int2, \
                                                                    uint##n);

OSC_WIDTHS(float)
OSC_WIDTHS(int)
OSC_WIDTHS(uint)
OSC_SHUFFLES(long)
OSC_SHUFFLES(ulong)
OSC_SHUFFLES(double)
OSC_BLOCKS()
OSC_BLOCKS(2)
OSC_BLOCKS(4)
OSC_BLOCKS(8)

#undef OSC_SHUFFLES
#undef OSC_WIDTHS
#undef OSC_BLOCKS
