// The reference that the tuned kernel must equal: one orbit, with a test before every step.

INLINE void advance(const Job* job, Orbit* orbit, int steps, bool young) {
  const int allowed = allowance(job, orbit, steps);
  int taken = 0;
  for (; taken < allowed && is_inside(job, orbit->x, orbit->y); ++taken) {
    step_one(&orbit->x, &orbit->y, orbit->cx, orbit->cy);
  }
  orbit->progress.steps += taken;
  update_status(job, orbit, is_inside(job, orbit->x, orbit->y));
}
