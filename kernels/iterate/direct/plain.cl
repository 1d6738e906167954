// The plain kernel iterates one orbit, with a test before every step. The tuned kernel must give the same results.

INLINE void advance(const Params* params, Pass pass, Orbits* orbit, Meter* meter) {
  if (orbit->status != RUNNING) return;
  const int allowed = min((int)pass.steps, steps_left(params, pass));
  bool inside = IS_INSIDE(params, orbit->z.x, orbit->z.y);
  while (inside && orbit->taken < allowed) {
    const Jet before = orbit->z;
    step_jet(&params->constants, orbit->taken++ % PHASES, &orbit->z, orbit->c, 1);
    count_issued(meter, 0, 1);
    inside = IS_INSIDE(params, orbit->z.x, orbit->z.y) && !has_converged(&params->constants, &orbit->z);
    if (keeps_last_jet(&params->constants, &orbit->z)) orbit->z = before;
    int period = 0;
    if (CYCLES && inside && orbit->taken % STRIDE == 0 &&
        watch_for_cycles(params, orbit, &orbit->z, true, pass.done + orbit->taken, &period)) {
      mark_periodic(orbit, true, period);
      return;
    }
  }
  if (!inside) orbit->status = ESCAPED;
  apply_limit(params, pass, orbit);
}
