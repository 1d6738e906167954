// A tail's table is made one window of its entries at a time. The window is replayed, and gets a table as a head does.
// Only one level of that is kept, as the leaves of the tail's tree.

#if HAS_TAIL
kernel void replay_stretches(uint count, ulong first_entry, TAIL_ARGUMENTS, global floatexp* columns,
                             global uchar* phases) {
  if (get_global_id(0) >= count) return;
  const Tail tail = TAIL_FROM_ARGUMENTS;
  Replay replay = {0};
#pragma unroll 1
  for (uint step = get_global_id(0) * STRETCH_STEPS, end = step + STRETCH_STEPS; step < end; ++step) {
    floatexp column[COLUMNS];
    read_replayed(&tail, &replay, first_entry + step, column);
    for (int i = 0; i < COLUMNS; ++i) columns[(FIRST_ENTRY + step) * COLUMNS + i] = column[i];
    if (PHASES > 1) phases[FIRST_ENTRY + step] = replay.phase;
  }
}

kernel void keep_tail_leaves(uint count, uint first_leaf, TAIL_ARGUMENTS, global const Bla* bla_table,
                             global const Series* series_table) {
  const uint leaf = get_global_id(0);
  if (leaf >= count) return;
  const int level = tail_leaf_bits - BLA_BITS;
  const uint kept = bla_index(first_leaf + leaf, 0);
  tail_bla_table[kept] = bla_table[bla_index(leaf << level, level)];
  if (HAS_SERIES) tail_series_table[kept] = series_table[series_index(leaf << level, level, LEAST_PLAIN_LEVEL)];
}
#endif
