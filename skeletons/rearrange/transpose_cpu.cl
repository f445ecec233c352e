// A work-item takes a chunk of tiles. It copies each into a buffer, since the matrix's own rows may
// all fall into one set of the cache, and writes its columns as whole lines where it can.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_transpose(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong across = (columns + OSC_WIDTH - 1) / OSC_WIDTH;
  const ulong end =
      min((get_group_id(0) + 1) * chunk, across * ((rows + OSC_HEIGHT - 1) / OSC_HEIGHT));
  // The spare elements keep a column out of one set too.
  osc_element tile[OSC_HEIGHT][OSC_WIDTH + (OSC_PACK > 1 ? OSC_PACK : 0)];
  for (ulong t = get_group_id(0) * chunk; t < end; ++t) {
    const ulong top = t / across * OSC_HEIGHT, left = t % across * OSC_WIDTH;
    const ulong height = min(rows - top, (ulong)OSC_HEIGHT);
    const ulong width = min(columns - left, (ulong)OSC_WIDTH);
    for (ulong y = 0; y < height; ++y) {
      const ulong from = (top + y) * pitch + first + left;
      for (ulong x = 0; x < width; ++x) tile[y][x] = osc_load(from + x);
    }
    for (ulong x = 0; x < width; ++x) {
      global osc_element* to = OSC_AT(osc_element, result) + (left + x) * rows + top;
      ulong y = 0;
#if OSC_PACK > 1
      OSC_SCALAR_LOOP for (; y < height && (size_t)(to + y) % 64 != 0; ++y) to[y] = tile[y][x];
      for (; y + OSC_PACK <= height; y += OSC_PACK) {
        OSC_DECLARE_PACK(line, osc_element, osc_word)
        OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) line.item[k] = tile[y + k][x];
        OSC_UNROLL for (uint w = 0; w < OSC_WORDS(osc_element, osc_word); ++w) {
          if (stream) {
            OSC_STREAM(line.words[w], (global osc_word*)(to + y) + w);
          } else {
            ((global osc_word*)(to + y))[w] = line.words[w];
          }
        }
      }
#endif
      OSC_SCALAR_LOOP for (; y < height; ++y) to[y] = tile[y][x];
    }
  }
  OSC_END_STREAMING();
}
