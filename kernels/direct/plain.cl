// The reference that the tuned kernel must equal: one orbit, with a test before every step.

INLINE void advance(const Job* job, Pass pass, Orbits* orbit, Meter* meter) {
  if (orbit->status != RUNNING) return;
  const int allowed = min((int)pass.steps, steps_left(job, pass));
  for (; orbit->taken < allowed && is_inside(job, orbit->x, orbit->y); ++orbit->taken) {
    take_step(&orbit->x, &orbit->y, orbit->cx, orbit->cy);
  }
  count_issued(meter, 0, orbit->taken);
  if (!is_inside(job, orbit->x, orbit->y)) orbit->status = ESCAPED;
  apply_limit(job, pass, orbit);
}
