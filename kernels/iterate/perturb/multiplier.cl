// Perturbed orbits go round their cycles one by one, on the slow path. A round ends at the entry where it began, which
// may take several periods.

#include "iterate/statistics/newton.cl"

// A round is tried as a multiple of a period by the primes up to this.
#define LARGEST_MULTIPLE 1024

typedef struct {
  PerturbedState start[LANES];
  floatexp2 dc[LANES];
  long round[LANES], period[LANES];
} Cycles;

// This moves the orbit until it has taken `end` steps in all, or has changed its entry without a step. The result is
// false if it escapes first, or runs out of moves.
CPU_CALL bool move_on(const Params* params, PerturbedState* pixel, floatexp2 dc, long end, int* moves_left,
                      floatexp2* z) {
  const Reference* const reference = &params->reference;
  const Dc fixed = {dc, floatexp_of(0)};
#pragma unroll 1
  while (--*moves_left >= 0) {
    const uint leaves = min((end - pixel->steps) >> tree_at(reference, pixel->entry).leaf_bits, (long)INT_MAX);
    if (leaves > 0 && bla_holds(reference, pixel, 0)) {
      apply_bla(reference, pixel, &fixed, MULTIPLIER_COLUMNS, 0x80000000U >> clz(leaves));
    } else {
      take_floatexp_step(reference, pixel, &fixed, MULTIPLIER_COLUMNS);
    }
    const Entry entry = pixel->entry;
    if (!arrive(params, pixel, z)) return false;
    if (pixel->steps == end || pixel->entry != entry) return true;
  }
  return false;
}

INLINE bool move_to(const Params* params, PerturbedState* pixel, floatexp2 dc, long end, floatexp2* z) {
  for (int moves = 2 * MOST_PERIOD_MOVES; pixel->steps < end;) {
    if (!move_on(params, pixel, dc, end, &moves, z)) return false;
  }
  return true;
}

INLINE floatexp2 negated(floatexp2 a) { return (floatexp2){-a.x, -a.y, a.exponent}; }

INLINE floatexp2 z_of(const Reference* reference, PerturbedState* pixel) {
  floatexp column[COLUMNS];
  read_entry(reference, &pixel->replay, pixel->entry, column);
  return plus_delta(column, pixel->delta);
}

// An orbit is compared with its start where it is back at the same entry. One that follows a long reference never is,
// and `by_steps` compares its z after each step instead.
CPU_CALL long guessed_round(const Params* params, PerturbedState* start, floatexp2 dc, bool by_steps) {
  PerturbedState pixel = *start;
  const floatexp2 from = by_steps ? z_of(&params->reference, start) : start->delta;
  floatexp2 z;
  floatexp best;
  long round = 0;
  int returns = 0;
  const long end = start->steps + params->limit / 2;
  for (int moves = LONGEST_GUESS;
       move_on(params, &pixel, dc, by_steps ? pixel.steps + 1 : end, &moves, &z) && pixel.steps < end;) {
    if (by_steps ? phase_of(&pixel) != phase_of(start) : pixel.entry != start->entry) continue;
    ++returns;
    const floatexp2 gap = floatexp2_add(by_steps ? z : pixel.delta, negated(from));
    const int exponent = max(gap.exponent, from.exponent - MANTISSA_BITS / 2);
    const real steps = min(pixel.steps - start->steps, 1L << 36);
    const floatexp score = floatexp_scaled(fmax(norm_in(gap, exponent), (real)1) * GUESS_BIAS(steps), 2 * exponent);
    if (round > 0 && floatexp_sub(score, best).mantissa >= 0) continue;
    best = score;
    round = pixel.steps - start->steps;
    if (exponent > gap.exponent || gap.exponent == ZERO_EXPONENT) return round;
  }
  // So few returns happen by chance, on the way to a cycle.
  return returns < 3 ? 0 : round;
}

INLINE ints find_cycles(Cycles* cycles, const Params* params, const Places* places, State state) {
  const RealsByLane x = {places->offset.x}, y = {places->offset.y};
  const UintsByLane indices = {places->index};
  IntsByLane found = {0};
  FOR_EACH_LANE_IN_TURN(lane) {
    const uint index = indices.lane[lane];
    const int status = status_at(state, index);
    if (status == ESCAPED) continue;
    Orbit orbit;
    start_orbit(&orbit, params, (real2)(x.lane[lane], y.lane[lane]));
    resume_orbit(&orbit, state, index);
    if (HAS_TRANSFORM && orbit.pixel.entry == TRANSFORMED_ENTRY) leave_transform(params->reference.transform, &orbit);
    orbit.pixel.replay = (Replay){0};
    floatexp2 z;
    if (!arrive(params, &orbit.pixel, &z)) continue;
    PerturbedState* const start = &cycles->start[lane];
    const floatexp2 dc = cycles->dc[lane] = orbit.dc.value;
    // A round starts where the orbit has just changed its entry, since a guess compares it only at such places.
    int moves = MOST_PERIOD_MOVES;
    *start = orbit.pixel;
    long round = status == PERIODIC ? (long)FIELD(state, real, FIELD_PERIOD, index) : 0;
    if (!move_on(params, start, dc, LONG_MAX, &moves, &z)) continue;
    if (round == 0) round = guessed_round(params, start, dc, false);
    if (round == 0) round = guessed_round(params, start, dc, true);
    for (int k = 0; k < MULTIPLIER_COLUMNS; ++k) start->derivative[k] = floatexp2_scaled(unit_column(k).xy, 0);
    cycles->period[lane] = cycles->round[lane] = round;
    found.lane[lane] = MASK(round > 0);
  }
  return found.all;
}

INLINE real4 derivative_of(const PerturbedState* pixel) {
  return matrix_of(parts_in(pixel->derivative[0], 0), parts_in(pixel->derivative[1], 0));
}

INLINE void go_round(Cycles* cycles, const Params* params, ints going, real2 shift, real4* derivatives) {
  FOR_EACH_LANE_OF(lane, going) {
    PerturbedState* const start = &cycles->start[lane];
    PerturbedState pixel = *start;
    const floatexp2 dc = floatexp2_add(cycles->dc[lane], floatexp2_scaled(shift, params->reference.exponent));
    floatexp2 z;
    derivatives[lane] = NAN;
    if (!move_to(params, &pixel, dc, start->steps + cycles->period[lane], &z)) continue;
    const real4 of_period = derivative_of(&pixel);
    if (!move_to(params, &pixel, dc, start->steps + cycles->round[lane], &z)) continue;
    derivatives[lane] = of_period;
    // An orbit that only just rebased a round ago may now only just not do so.
    const floatexp2 gap = pixel.entry == start->entry ? floatexp2_add(pixel.delta, negated(start->delta))
                                                      : floatexp2_add(z, negated(z_of(&params->reference, start)));
    start->delta = floatexp2_add(start->delta, image_of(newton_map(derivative_of(&pixel)), 0, gap));
  }
}

// The result is the logarithm of what the steps do to areas, and then the angle in turns by which they turn.
INLINE float2 logarithm_of(const PerturbedState* pixel) {
  const floatexp2x2 map = floatexp2x2_of(pixel->derivative[0], pixel->derivative[1]);
  const real area = fabs(fma(map.parts.x, map.parts.w, -map.parts.y * map.parts.z));
  return (float2)(log2_of_real(area + 0x1p-100f) + 2 * map.exponent,
                  CONFORMAL ? LANE(angle_of((floats)(float)map.parts.x, (floats)(float)map.parts.z), 0) : 0);
}

// At depth the points of a cycle may be alike in all their digits but near a critical point. Their derivatives differ,
// so a part of the round is a period only if the round's derivative is a power of its own.
INLINE void shorten_periods(Cycles* cycles, const Params* params, ints found) {
  FOR_EACH_LANE_OF(lane, found) {
    PerturbedState start = cycles->start[lane], pixel = start;
    floatexp2 z;
    if (!move_to(params, &pixel, cycles->dc[lane], start.steps + cycles->round[lane], &z)) continue;
    float2 whole = logarithm_of(&pixel);
    const floatexp2 first_z = z;
    uint rest = min(cycles->round[lane] / PHASES, (long)INT_MAX);
#pragma unroll 1
    for (uint factor = 2; factor <= min(rest, (uint)LARGEST_MULTIPLE);) {
      if (factor * factor > rest) factor = rest;
      bool is_multiple = rest % factor == 0;
      pixel = start;
      is_multiple = is_multiple &&
                    move_to(params, &pixel, cycles->dc[lane], start.steps + cycles->period[lane] / factor, &z) &&
                    is_near(z, first_z, 0x1p-8f);
      const float2 part = is_multiple ? logarithm_of(&pixel) : 0, error = part * (float)factor - whole;
      if (is_multiple && fabs(error.x) + fabs(error.y - rint(error.y)) < 0x1p-11f * (factor + fabs(whole.x))) {
        cycles->period[lane] /= factor;
        whole = part;
        rest /= factor;
      } else {
        while (rest % factor == 0) rest /= factor;
        ++factor;
      }
    }
  }
}
