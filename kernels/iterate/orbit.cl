// Both methods share the jet, which is an orbit's z with its derivatives and statistics, and one step of it.

#include "common/lockstep.cl"
#include "grid/access.cl"
#include "iterate/derivative.cl"
#include "iterate/state.cl"
#include "iterate/statistics/observe.cl"

// The test is false for NaN too, which is what an overflow turns into.
#define IS_INSIDE(params, x, y) (norm_of(x, y) <= (params)->constants.bailout_squared)

#define IS_FINITE(x, y) (norm_of(x, y) < INFINITY)

#define KEEPS_PREVIOUS (USES_PREVIOUS || CONVERGES)

// A periodic orbit stores its period in place of z, unless its cycle is still to be measured.
#define FIELD_PERIOD (MEASURES_CYCLES ? FIELD_CHECKPOINT_Y : FIELD_X)

// The derivatives are by the grid's offsets. One column determines a conformal map, and other maps need two.
typedef struct {
  reals x, y;
#if DERIVATIVES
  reals dx[DERIVATIVES], dy[DERIVATIVES];
#endif
#if KEEPS_PREVIOUS
  Complexes previous[1 + DERIVATIVES];  // These are z and then its derivatives, before the last step.
#endif
#if OBSERVES_STEPS
  reals observed[OBSERVED_REALS];
#endif
} Jet;

// This macro runs the statement for each `k` of the previous values. Without them, the statement is not compiled.
#if KEEPS_PREVIOUS
#define FOR_EACH_PREVIOUS(k, statement) _Pragma("unroll") for (int k = 0; k <= DERIVATIVES; ++k) statement
#define PREVIOUS(jet, k) (jet)->previous[k]
#else
#define FOR_EACH_PREVIOUS(k, statement)
#define PREVIOUS(jet, k) ((Complexes){(reals)0, (reals)0})
#endif

// The result is z for a `k` of 0, and else one of its derivatives.
INLINE Complexes part_of(const Jet* z, int k) {
#if DERIVATIVES
  if (k > 0) return (Complexes){z->dx[k - 1], z->dy[k - 1]};
#endif
  return (Complexes){z->x, z->y};
}

INLINE Complexes choose(ints chosen, Complexes a, Complexes otherwise) {
  return (Complexes){chosen ? a.x : otherwise.x, chosen ? a.y : otherwise.y};
}

// The result is the squared length of the last step.
INLINE reals move_of(const Jet* z) { return norm_of(z->x - PREVIOUS(z, 0).x, z->y - PREVIOUS(z, 0).y); }

// The jet must have taken a step. The result is a full mask.
INLINE ints has_converged(const Constants* constants, const Jet* z) {
  return CONVERGES ? move_of(z) < constants->converge_squared : (ints)MASK(false);
}

// This macro runs the statement for each real `k` that a jet keeps for statistics. Without them, it is not compiled.
#if OBSERVES_STEPS
#define FOR_EACH_OBSERVED(k, statement) _Pragma("unroll") for (int k = 0; k < OBSERVED_REALS; ++k) statement
#else
#define FOR_EACH_OBSERVED(k, statement)
#endif

INLINE Complexes points_at(Constants constants, Complexes offset) {
  return (Complexes){fused(offset.x, constants.scale, constants.center_x),
                     fused(offset.y, constants.scale, constants.center_y)};
}

INLINE Complexes c_at(Constants constants, Complexes offset) {
  return JULIA ? (Complexes){(reals)constants.julia_x, (reals)constants.julia_y} : points_at(constants, offset);
}

INLINE Jet jet_at(Complexes point) {
  Jet z;
  z.x = point.x;
  z.y = point.y;
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    z.dx[column] = column == 0;
    z.dy[column] = column == 1;
  }
#endif
  FOR_EACH_PREVIOUS(k, z.previous[k] = ((Complexes){(reals)0, (reals)0}));
  FOR_EACH_OBSERVED(k, z.observed[k] = 0);
  return z;
}

INLINE Jet first_jet(const Constants* constants, Complexes point) {
  Jet z = jet_at(point);
  if (!HAS_START) return z;
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    take_start_tangent(0, constants->arguments, 0, 0, point.x, point.y, 0, 0, &z.dx[column], &z.dy[column],
                       z.dx[column], z.dy[column], 0, 0);
  }
#endif
  take_start(0, constants->arguments, &z.x, &z.y, point.x, point.y, 0, 0);
  return z;
}

// `scale` is the derivative of the point by its offset.
INLINE void step_jet(const Constants* constants, int phase, Jet* z, Complexes c, real scale) {
  Complexes previous[1 + DERIVATIVES];
#pragma unroll
  for (int k = 0; k <= DERIVATIVES; ++k) previous[k] = PREVIOUS(z, k);
  FOR_EACH_PREVIOUS(k, z->previous[k] = part_of(z, k));
#if DERIVATIVES
  const real seed = JULIA ? 0 : scale;
#pragma unroll
  for (int column = 0; column < DERIVATIVES; ++column) {
    take_tangent(phase, constants->arguments, z->x, z->y, c.x, c.y, previous[0].x, previous[0].y, &z->dx[column],
                 &z->dy[column], column == 0 ? seed : 0, column == 1 ? seed : 0, previous[1 + column].x,
                 previous[1 + column].y);
  }
#endif
  take_step(phase, constants->arguments, &z->x, &z->y, c.x, c.y, previous[0].x, previous[0].y);
}

// An orbit keeps the jet from before a step that overflows or converges, so that the measure kernel can repeat it.
#define MAY_KEEP_LAST_JET (MAY_OVERFLOW || CONVERGES)
INLINE ints keeps_last_jet(const Constants* constants, const Jet* next) {
  return (MAY_OVERFLOW ? !IS_FINITE(next->x, next->y) : (ints)MASK(false)) || has_converged(constants, next);
}

INLINE void choose_jet(Jet* z, ints chosen, const Jet* other) {
  z->x = chosen ? other->x : z->x;
  z->y = chosen ? other->y : z->y;
  FOR_EACH_PREVIOUS(k, z->previous[k] = choose(chosen, other->previous[k], z->previous[k]));
  FOR_EACH_OBSERVED(k, z->observed[k] = chosen ? other->observed[k] : z->observed[k]);
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    z->dx[column] = chosen ? other->dx[column] : z->dx[column];
    z->dy[column] = chosen ? other->dy[column] : z->dy[column];
  }
#endif
}

// Assigning a jet of vectors would call memcpy.
INLINE void copy_jet(Jet* z, const Jet* other) { choose_jet(z, MASK(true), other); }

INLINE Jet load_jet(State state, uints index) {
  Jet z;
  z.x = gather(state, FIELD_X, index);
  z.y = gather(state, FIELD_Y, index);
  FOR_EACH_PREVIOUS(k, z.previous[k] = ((Complexes){gather(state, FIELD_PREVIOUS + 2 * k, index),
                                                    gather(state, FIELD_PREVIOUS + 2 * k + 1, index)}));
  FOR_EACH_OBSERVED(k, z.observed[k] = gather(state, FIELD_OBSERVED + k, index));
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    z.dx[column] = gather(state, FIELD_DERIVATIVES + 2 * column, index);
    z.dy[column] = gather(state, FIELD_DERIVATIVES + 2 * column + 1, index);
  }
#endif
  return z;
}

INLINE void store_jet(const Jet* z, int lane, State state, uint index) {
  FIELD(state, real, FIELD_X, index) = LANE_IN(const real, z->x, lane);
  FIELD(state, real, FIELD_Y, index) = LANE_IN(const real, z->y, lane);
  FOR_EACH_PREVIOUS(k, FIELD(state, real, FIELD_PREVIOUS + 2 * k, index) = LANE_IN(const real, z->previous[k].x, lane));
  FOR_EACH_PREVIOUS(
      k, FIELD(state, real, FIELD_PREVIOUS + 2 * k + 1, index) = LANE_IN(const real, z->previous[k].y, lane));
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    FIELD(state, real, FIELD_DERIVATIVES + 2 * column, index) = LANE_IN(const real, z->dx[column], lane);
    FIELD(state, real, FIELD_DERIVATIVES + 2 * column + 1, index) = LANE_IN(const real, z->dy[column], lane);
  }
#endif
}
