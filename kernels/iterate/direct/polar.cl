// The polar kernel computes z^2 + c as a general complex library does, with hypot for the test and the polar form for
// the power. It exists to be timed. Its rounding differs from the other kernels'.

INLINE void advance(const Params* params, Pass pass, Orbits* orbit, Meter* meter) {
  if (orbit->status != RUNNING) return;
  const real bailout = sqrt(params->constants.bailout_squared);
  const int allowed = min((int)pass.steps, steps_left(params, pass));
  for (; orbit->taken < allowed && hypot(orbit->z.x, orbit->z.y) <= bailout; ++orbit->taken) {
    count_issued(meter, 0, 1);
    const real modulus = exp(2 * log(hypot(orbit->z.x, orbit->z.y)));
    real cosine;
    const real sine = sincos(2 * atan2(orbit->z.y, orbit->z.x), &cosine);
    orbit->z.x = fma(modulus, cosine, orbit->c.x);
    orbit->z.y = fma(modulus, sine, orbit->c.y);
  }
  if (!(hypot(orbit->z.x, orbit->z.y) <= bailout)) orbit->status = ESCAPED;
  apply_limit(params, pass, orbit);
}
