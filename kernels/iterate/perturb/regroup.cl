// Orbits in lockstep do best at one entry of the reference: they share its load, and meet the blocks that need tests
// together. Rebases and BLAs part them, so between passes the queue is sorted by these keys.

#define DIRECTION_BITS 4

// Orbits whose deltas have the same octave and direction tend to stay together. The octaves repeat.
INLINE uint key_of_delta(floatexp2 delta) {
  const float x = delta.x, y = delta.y, cosine = x / (fabs(x) + fabs(y) + FLT_MIN);
  const float quarter_turns = y < 0 ? 3 + cosine : 1 - cosine;
  const uint direction = (uint)(quarter_turns * (1 << (DIRECTION_BITS - 2))) % (1 << DIRECTION_BITS);
  return ((uint)size_of(delta) / SIZE_OF_POWER(1) << DIRECTION_BITS | direction) % (1 << DELTA_KEY_BITS);
}

// A key holds the orbit's block, and below that `delta_bits` of its delta. The slots past the length of the pass's
// queue get the greatest key.
kernel void key_survivors(uint count, global const uint* lengths, uint pass, global const uint* queue,
                          global ulong* words, ulong capacity, uint delta_bits, global uint* keys) {
  const uint slot = get_global_id(0);
  if (slot >= count) return;
  keys[slot] = UINT_MAX;
  if (slot >= lengths[pass % QUEUE_RING]) return;
  const State state = {words, capacity};
  const int2 place = FIELD(state, int2, FIELD_PLACE, queue[slot]);
  const uint of_delta = key_of_delta(load_floatexp2(state, FIELD_X, queue[slot], place.x));
  keys[slot] = BLOCK_OF((uint)place.y) << delta_bits | of_delta >> (DELTA_KEY_BITS - delta_bits);
}
