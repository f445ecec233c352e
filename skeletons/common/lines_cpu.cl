// Short rows that are folded side by side. Of four, the compiler makes gather instructions, which
// take three times as long on AMD's processors.
#define OSC_ABREAST 3

// One work-item folds `line_count` whole rows, or a piece of one.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_fold_lines(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong cut = get_group_id(0) % pieces;
  ulong row = get_group_id(0) / pieces * line_count;
  const ulong end = min(row + line_count, height);

  // Rows that are shorter than a pack go side by side, so that fewer steps wait for each other.
  for (; OSC_PACK > 4 && width < OSC_PACK && row + OSC_ABREAST <= end; row += OSC_ABREAST) {
    osc_element runs[OSC_ABREAST];
    OSC_UNROLL for (uint k = 0; k < OSC_ABREAST; ++k) {
      OSC_PREFETCH_INPUTS((row + k) * width, OSC_AHEAD_FAR)
      runs[k] = osc_load((row + k) * width);
    }
    OSC_SCALAR_LOOP for (ulong column = 1; column < width; ++column) {
      OSC_UNROLL for (uint k = 0; k < OSC_ABREAST; ++k) {
        const osc_element next = osc_load((row + k) * width + column);
        runs[k] = osc_function(runs[k], next);
      }
    }
    OSC_UNROLL for (uint k = 0; k < OSC_ABREAST; ++k) osc_store(row + k, OSC_FINISHED(runs[k]));
  }

  const ulong length = min(piece, width - cut * piece);
  for (; row < end; ++row) {
    const ulong begin = row * width + cut * piece;
    const osc_element total = osc_fold_range(OSC_ARGUMENTS, begin, begin + length);
    osc_store(row * pieces + cut, OSC_FINISHED(total));
  }
  OSC_END_STREAMING();
}
