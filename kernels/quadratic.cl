// One step of z^2 + c.

INLINE void step_one(real* x, real* y, real cx, real cy) {
  const real next_x = fma(*x, *x, fma(-*y, *y, cx));
  *y = fma(*x + *x, *y, cy);
  *x = next_x;
}

INLINE void step_lanes(reals* x, reals* y, reals cx, reals cy) {
  const reals next_x = LANEWISE(fma)(*x, *x, LANEWISE(fma)(-*y, *y, cx));
  *y = LANEWISE(fma)(twice(*x), *y, cy);
  *x = next_x;
}
