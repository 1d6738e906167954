// The derivative of some steps is a 2x2 matrix, or with zprev a 4x4 one.

// The result is a derivative's matrix by rows, made from its two columns or, for a conformal map, from the first.
INLINE real4 matrix_of(real2 first, real2 second) {
  return CONFORMAL ? (real4)(first.x, -first.y, first.y, first.x) : (real4)(first.x, second.x, first.y, second.y);
}

INLINE real sum_of_parts(real4 a) { return (a.x + a.y) + (a.z + a.w); }
INLINE bool leaves_margin(real margin, real4 change) {
  return margin > 0 && sum_of_parts(change) <= margin * margin / 2;
}

// The result says whether an orbit that has come back near itself is attracted to a cycle. An escaping orbit can follow
// a cycle closely, and even contract for one period. So the derivative must also hardly change between two periods. For
// a quadratic return map this is Kantorovich's condition for an attracting fixed point.
INLINE bool contracts(real4 first_period, real4 second_period) {
  const real half_trace = (first_period.x + first_period.w) / 2;
  const real determinant = fma(first_period.x, first_period.w, -first_period.y * first_period.z);
  const real discriminant = fma(half_trace, half_trace, -determinant);
  const real margin = 1 - (discriminant > 0 ? fabs(half_trace) + sqrt(discriminant) : sqrt(determinant));
  return leaves_margin(margin, fabs(second_period - first_period));
}

// A multiplier has a column for each direction in which a state can move, but for those that a conformal step implies.
// With zprev a state has four real parts, and so has a column.
#define MULTIPLIER_COLUMNS ((CONFORMAL ? 1 : 2) * (USES_PREVIOUS ? 2 : 1))

INLINE real4 unit_column(int column) {
  const int part = CONFORMAL ? 2 * column : column;
  return (real4)((real)(part == 0), (real)(part == 1), (real)(part == 2), (real)(part == 3));
}

#if USES_PREVIOUS
// The norm of a high power of the matrix bounds its spectral radius from above.
INLINE bool multipliers_contract(const real4* first, const real4* second) {
  real4 power[4], change = 0;
  for (int column = 0; column < 4; ++column) {
    const real4 own = first[CONFORMAL ? column / 2 : column];
    power[column] = CONFORMAL && column % 2 == 1 ? (real4)(-own.y, own.x, -own.w, own.z) : own;
  }
  for (int column = 0; column < MULTIPLIER_COLUMNS; ++column) change += fabs(second[column] - first[column]);
  const int squarings = 8;
#pragma unroll 1
  for (int round = 0; round < squarings; ++round) {
    real4 square[4];
    for (int k = 0; k < 4; ++k)
      square[k] = (power[0] * power[k].x + power[1] * power[k].y) + (power[2] * power[k].z + power[3] * power[k].w);
    for (int k = 0; k < 4; ++k) power[k] = square[k];
  }
  real radius = sum_of_parts((fabs(power[0]) + fabs(power[1])) + (fabs(power[2]) + fabs(power[3])));
  for (int round = 0; round < squarings; ++round) radius = sqrt(radius);
  return leaves_margin(1 - radius, change);
}
#else
INLINE bool multipliers_contract(const real4* first, const real4* second) {
  return contracts(matrix_of(first[0].xy, first[MULTIPLIER_COLUMNS - 1].xy),
                   matrix_of(second[0].xy, second[MULTIPLIER_COLUMNS - 1].xy));
}
#endif
