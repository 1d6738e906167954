// Orbits in lockstep do best at one entry of the reference: they share its load, and meet the blocks that need tests
// together. Rebases and BLAs part them, so between passes the queue is sorted by these keys.

// A key gives delta's octave, which repeats, and its eighth of a turn. Then its length and direction take turns to give
// FINE_BITS further bits each.
#define FINE_BITS ((DELTA_KEY_BITS - 8) / 2)

// Orbits whose deltas are near each other tend to stay together.
INLINE uint key_of_delta(floatexp2 delta) {
  const float x = delta.x, y = delta.y, length = fabs(x) + fabs(y), cosine = x / (length + FLT_MIN);
  const uint direction = (uint)((y < 0 ? 3 + cosine : 1 - cosine) * (2 << FINE_BITS)) % (8 << FINE_BITS);
  const uint size = (as_uint(length) >> (FLT_MANT_DIG - 1 - FINE_BITS)) + ((uint)delta.exponent << FINE_BITS);
  uint key = size >> FINE_BITS << 3 | direction >> FINE_BITS;
  for (int bit = FINE_BITS - 1; bit >= 0; --bit) key = key << 2 | (size >> bit & 1) << 1 | (direction >> bit & 1);
  return key % (1 << DELTA_KEY_BITS);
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
