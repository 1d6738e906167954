// These kernels make what the fast path reads of a reference: its entries as reals, and a Block for each block of them.
//
// A block's quiet radius is found backwards. At each entry delta must be too short to escape or rebase, and the step
// must take it to within the next entry's radius. A step is its derivatives applied to delta and dc, plus a remainder
// that the host bounds from the formula.

// Radii are lowered by this factor, which covers the rounding of the bound and of the steps.
#define RADIUS_SAFETY 0.995f
// A block's least_size is at most that of 2^GREATEST_LEAST_EXPONENT. Steps from such a delta are refused if need be.
#define GREATEST_LEAST_EXPONENT (-20)

CPU_CALL real remainder_within(int phase, const floatexp* column, real radius, real c_radius) {
  reals plain[COLUMNS], x, y;
  for (int i = 0; i < COLUMNS; ++i) plain[i] = real_in(column[i], 0);
  bound_remainder(phase, plain, radius, c_radius, &x, &y);
  return LANE(x, 0) + LANE(y, 0);
}

// The result is a radius, of at most `most`, that the step takes to within `next`. It is not positive if there is none.
INLINE real radius_before(int phase, const floatexp* column, real stretch, real c_stretch, real c_radius, real most,
                          real next) {
  const real from_c = remainder_within(phase, column, 0, c_radius);
  const real room = next - c_stretch * c_radius - from_c;
  const real linear = fmin(most, room / stretch);
  if (!(linear > 0 && room > 0)) return 0;
  // The remainder is convex, so it lies under its chord.
  const real image = stretch * linear + (remainder_within(phase, column, linear, c_radius) - from_c);
  return image < INFINITY ? RADIUS_SAFETY * linear * fmin(room / image, 1) : 0;
}

// `view` holds the bailout, and then the largest |dc| in units of 2^exponent.
kernel void make_blocks(uint count, uint entry_count, global const floatexp* columns, global const uchar* phases,
                        global const ulong2* ends, uint end_count, NEAR_BAILOUT_ARGUMENTS, real2 view, int exponent,
                        uint leaves, global const Bla* bla_table, global Block* blocks) {
  const uint block = get_global_id(0);
  if (block >= count) return;
  const NearBailout near_bailout = NEAR_BAILOUT_FROM_ARGUMENTS;
  const real c_radius = real_in(floatexp_scaled(view.y, exponent), 0);
  const uint first = block * BLOCK_STEPS + FIRST_ENTRY - BLOCK_STEPS;
  real radius = HAS_QUIET_BLOCKS ? view.x : 0;
  real least = 0, least_of_rest = power_of_two(LEAST_LINEAR_EXPONENT);
  uint special = 0;
#pragma unroll 1
  for (int step = BLOCK_STEPS - 1; step >= 0; --step) {
    // The first block starts before entry 0, where the number wraps, and the last may go past the reference.
    const uint entry = first + step;
    if (entry >= entry_count || is_among_ends(ends, end_count, entry)) special |= 1U << step;
    if (near_bailout_index(near_bailout, entry) >= 0) special |= 1U << (BLOCK_STEPS + step);
    if (SPECIAL_ENTRIES(special) >> step & 1) {
      radius = 0;
      least_of_rest = power_of_two(LEAST_LINEAR_EXPONENT);
      continue;
    }

    floatexp column[COLUMNS];
    read_columns(columns, entry, column);
    const int phase = PHASES > 1 ? phases[entry] : 0;
    const floatexp to_bailout = floatexp_sub(floatexp_of(view.x), length_of(column[0], column[1]));
    const Bilinear linear = step_at(phase, column, to_bailout, floatexp_of(c_radius));
    const real stretch = real_in(stretch_of(linear.a), 0);
    const real to_critical = real_in(distance_to_critical_points(column), 0);
    if (to_critical < power_of_two(LEAST_PLAIN_EXPONENT + 2)) radius = 0;
    if (radius > 0) {
      const real most = fmin(real_in(to_bailout, 0), to_critical / (1 + REBASING_RATIO));
      radius = radius_before(phase, column, stretch, real_in(stretch_of(linear.b), 0), c_radius, most, radius);
    }
    // A step from nearer to a critical point would be refused.
    const real least_stretch = fmax(stretch, power_of_two(LEAST_PLAIN_EXPONENT * (DEGREE - 1)));
    least_of_rest = clamp(least_of_rest / least_stretch, power_of_two(LEAST_LINEAR_EXPONENT), (real)1);
    least = fmax(least, least_of_rest);
  }
  blocks[block] =
      (Block){min(bla_size_at(tree_of_heads(bla_table, 0, leaves), first, LEAST_PLAIN_LEVEL),
                  SIZE_OF_POWER(LONG_DELTA_EXPONENT)),
              radius > 0 ? size_from(radius, 0) : INT_MIN,
              min(size_from(fmax(least, least_of_rest), 0), SIZE_OF_POWER(GREATEST_LEAST_EXPONENT)), special};
}

// A special entry is not a number, so that a tested step fails there.
kernel void make_entries(uint count, uint entry_count, global const floatexp* columns, global const Block* blocks,
                         global real* entries) {
  const ulong entry = get_global_id(0);
  if (entry >= count) return;
  const bool is_usual =
      entry < entry_count && !(SPECIAL_ENTRIES(blocks[BLOCK_OF(entry)].special) >> PLACE_IN_BLOCK(entry) & 1);
  for (int i = 0; i < ENTRY_REALS; ++i)
    entries[entry * ENTRY_REALS + i] = is_usual && i < COLUMNS ? real_in(columns[entry * COLUMNS + i], 0) : NAN;
}
