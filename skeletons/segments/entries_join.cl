// One group turns the entries of all shares into running ones.
OSC_KERNEL osc_join_tails(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_entry shared[OSC_SHARED_ENTRIES];
  global const osc_stored_entry* restrict from = OSC_AT(osc_stored_entry, entries);
  global osc_stored_entry* restrict to = OSC_AT(osc_stored_entry, running);
  OSC_JOIN_OWN_STRETCH(own, from, osc_count, 1)
  osc_entry all = osc_no_entry();
  own = osc_scan_entries(OSC_ARGUMENTS, own, &all, shared);
  OSC_FEW_AT_ONCE for (ulong k = first; k < end; ++k) to[k].entry = own =
      osc_join(own, from[k].entry);
}
