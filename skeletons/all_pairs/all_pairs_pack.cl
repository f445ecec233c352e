// Copies a block of rows or columns into panels of `width` lines each, so that a tile finds the
// elements for one k side by side, aligned whatever the matrix's size:
//
//   panels[(panel * depth + k) * width + slot] = input[first + line * line_step + k * depth_step]
//
// The last line fills the rest of its panel, so the functions see real elements only.

#if OSC_GPU

// A work-item takes OSC_SLICE elements of one line. Where a line is contiguous, `spread` neighbours
// take turns along it, so that both their reads and their writes touch few cache lines.
//
// In the tile kernel, work-item x of `items` owns the lines x, x + items and so on, so that
// neighbours store neighbouring results. Those lines lie here in runs of `run` slots, which it
// reads as one word.
kernel void osc_pack(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const uint item = (uint)get_group_id(0) % (uint)across * OSC_GROUP + get_local_id(0);
  const ulong begin =
      (uint)get_group_id(0) / (uint)across * OSC_SLICE * spread + item % (uint)spread;
  const uint place = item / (uint)spread, slot = place % (uint)width, panel = place - slot;
  if (panel >= lines) return;
  const uint word = slot / (uint)run;
  const uint owned = word / (uint)items * run + slot % (uint)run;
  const ulong line = min(panel + owned * items + word % (uint)items, lines - 1);

  const ulong from = first + line * line_step;
  global osc_input0* to = OSC_AT(osc_input0, panels) + panel * depth + slot;
  if (begin + (OSC_SLICE - 1) * spread < depth) {
    osc_input0 slice[OSC_SLICE];
    OSC_UNROLL for (uint s = 0; s < OSC_SLICE; ++s) {
      slice[s] = osc_load(from + (begin + s * spread) * depth_step);
    }
    OSC_UNROLL for (uint s = 0; s < OSC_SLICE; ++s) to[(begin + s * spread) * width] = slice[s];
  } else {
    OSC_SCALAR_LOOP for (ulong k = begin; k < depth; k += spread) {
      to[k * width] = osc_load(from + k * depth_step);
    }
  }
}

#else

// A work-item takes OSC_SLICE elements of each of `span` lines.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_pack(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong first_panel = get_group_id(0) % across * span;
  const ulong begin = get_group_id(0) / across * OSC_SLICE;
  const ulong end = min(begin + OSC_SLICE, depth);
  for (ulong panel = first_panel; panel < min(first_panel + span, lines); panel += width) {
    global osc_input0* to = OSC_AT(osc_input0, panels) + panel * depth;
    const ulong real = min(width, lines - panel);
    for (ulong k = begin; k < end; ++k) {
      const ulong from = first + panel * line_step + k * depth_step;
      osc_input0 element;
      _Pragma("clang loop vectorize(disable)") for (ulong slot = 0; slot < real; ++slot) {
        to[k * width + slot] = element = osc_load(from + slot * line_step);
      }
      for (ulong slot = real; slot < width; ++slot) to[k * width + slot] = element;
    }
  }
}

#endif
