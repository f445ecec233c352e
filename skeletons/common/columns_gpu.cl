// Folds the columns of a matrix that is too wide for a tile. `line_count` work-items share a band
// of rows, and each runs down OSC_PACK neighbouring columns.

// `packed` is a constant at each call. It does not change the order, and so never a result.
OSC_INLINE void osc_fold_band(OSC_PARAMETERS, ulong is_last_pass, ulong height, ulong width,
                              ulong piece, ulong band, ulong place, bool packed) {
  const uint rows = min(piece, height - band * piece);
  const ulong column = place * OSC_PACK;
  const uint columns = packed ? OSC_PACK : min(width - column, (ulong)OSC_PACK);
#define OSC_FOR_COLUMNS(k) OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) if (k < columns)

  OSC_DECLARE_PACK(sums, osc_element, osc_word)
  ulong i = band * piece * width + column;
  OSC_SCALAR_LOOP for (uint row = 0; row < rows; row += OSC_LOADS) {
    osc_element items[OSC_LOADS][OSC_PACK];
    OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load, i += width) {
      if (row + load >= rows) continue;
      if (packed) {
        osc_load_pack(i, items[load]);
      } else {
        OSC_FOR_COLUMNS(k) items[load][k] = osc_load(i + k);
      }
    }
    OSC_FOR_COLUMNS(k) {
      osc_element total = items[0][k];
      OSC_UNROLL for (uint load = 1; load < OSC_LOADS; ++load) {
        if (row + load < rows) total = osc_function(total, items[load][k]);
      }
      sums.item[k] = row == 0 ? total : osc_function(sums.item[k], total);
    }
  }

  const ulong to = band * width + column;
  OSC_FOR_COLUMNS(k) sums.item[k] = OSC_FINISHED(sums.item[k]);
  if (packed) {
    osc_store_many(OSC_ARGUMENTS, to, sums.item);
  } else {
    OSC_FOR_COLUMNS(k) osc_store(to + k, sums.item[k]);
  }
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_fold_lines(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong item = (ulong)get_group_id(0) * OSC_GROUP + get_local_id(0);
  const ulong band = item < line_count ? 0 : item / line_count;
  if (band >= pieces) return;
#define OSC_FOLD_BAND(packed)                                                                      \
  osc_fold_band(OSC_ARGUMENTS, is_last_pass, height, width, piece, band, item - band * line_count, \
                packed)
  if (OSC_PACK > 1 && OSC_PACKS_ALLOWED && OSC_STORE_PACKS_ALLOWED && width % OSC_PACK == 0) {
    OSC_FOLD_BAND(true);
  } else {
    OSC_FOLD_BAND(false);
  }
}
