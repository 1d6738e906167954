// What stays the same for a whole picture.

typedef struct {
  real center_x, center_y;
  real scale;  // Of the grid's offsets: 1 in direct iteration, and possibly too small for a real in perturbation.
  real julia_x, julia_y;
  real bailout_squared;
  real cycle_tolerance;
  real far_squared;  // Past this, c no longer matters to the growth of z.
} Constants;

// False for NaN too, which is what an overflow turns into.
#define IS_INSIDE(params, x, y) (norm_of(x, y) <= (params)->constants.bailout_squared)

#define IS_FINITE(x, y) (norm_of(x, y) < INFINITY)

// A z with its derivatives by the grid's offsets. One column tells all of a conformal map, and others need two.
typedef struct {
  reals x, y;
#if DERIVATIVES
  reals dx[DERIVATIVES], dy[DERIVATIVES];
#endif
} Jet;

// The state's arrays that every step function has. A settled orbit keeps its period in place of x.
enum { FIELD_X = 1, FIELD_Y, FIELD_DERIVATIVES, FIRST_OWN_FIELD = FIELD_DERIVATIVES + 2 * DERIVATIVES };

// A derivative by rows, from its two columns or, for a conformal map, from the first.
INLINE real4 matrix_of(real2 first, real2 second) {
  return CONFORMAL ? (real4)(first.x, -first.y, first.y, first.x) : (real4)(first.x, second.x, first.y, second.y);
}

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
  return z;
}

// `scale` is the derivative of the point by its offset.
INLINE void step_jet(int phase, Jet* z, Complexes c, real scale) {
#if DERIVATIVES
  const real seed = JULIA ? 0 : scale;
#pragma unroll
  for (int column = 0; column < DERIVATIVES; ++column) {
    take_tangent(phase, z->x, z->y, c.x, c.y, &z->dx[column], &z->dy[column], column == 0 ? seed : 0,
                 column == 1 ? seed : 0);
  }
#endif
  take_step(phase, &z->x, &z->y, c.x, c.y);
}

INLINE void choose_jet(Jet* z, ints chosen, const Jet* other) {
  z->x = chosen ? other->x : z->x;
  z->y = chosen ? other->y : z->y;
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    z->dx[column] = chosen ? other->dx[column] : z->dx[column];
    z->dy[column] = chosen ? other->dy[column] : z->dy[column];
  }
#endif
}

INLINE Jet load_jet(State state, uints index) {
  Jet z;
  z.x = gather(state, FIELD_X, index);
  z.y = gather(state, FIELD_Y, index);
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    z.dx[column] = gather(state, FIELD_DERIVATIVES + 2 * column, index);
    z.dy[column] = gather(state, FIELD_DERIVATIVES + 2 * column + 1, index);
  }
#endif
  return z;
}

INLINE void store_jet(const Jet* z, int lane, State state, uint index) {
  FIELD(state, real, FIELD_X, index) = LANE(z->x, lane);
  FIELD(state, real, FIELD_Y, index) = LANE(z->y, lane);
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    FIELD(state, real, FIELD_DERIVATIVES + 2 * column, index) = LANE(z->dx[column], lane);
    FIELD(state, real, FIELD_DERIVATIVES + 2 * column + 1, index) = LANE(z->dy[column], lane);
  }
#endif
}
