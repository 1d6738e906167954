// Escaped orbits are iterated on to a large |z|, where each step multiplies log |z| by its degree. Smooth counts and
// distances are measured there.

#include "common/logarithm.cl"
#include "shared/smoothing.h"

#if !defined(COMPILED_SMOOTHING)
#error "COMPILED_SMOOTHING: the members of Smoothing, for a formula without parameters"
#endif

// How z grows may depend on the values of parameters, and is then an argument. Known numbers make the code far shorter.
constant Smoothing compiled_smoothing = {COMPILED_SMOOTHING};

#define MOST_EXTRA_STEPS 64

typedef struct {
  Jet z;
  ints steps;   // This many steps were taken after the escape.
  ints is_far;  // Under a small bailout, an orbit that counts as escaped may never grow large.
  reals height;
} FarOrbits;

// This scales z to the largest circle that the number type safely allows, and takes a step from there. It returns log2
// of the leading coefficient's square.
INLINE reals step_direction(const Constants* constants, constant Smoothing* smoothing, int phase, Complexes* z,
                            Complexes c) {
  const float degree = smoothing->phases[phase].degree;
  const float log2_radius = fmin(24, (DOUBLE_PRECISION ? 400 : 40) / fmax(degree, 1));
  const reals scale = quick_exp2(log2_radius) / lanewise_sqrt(norm_of(z->x, z->y));
  *z = (Complexes){z->x * scale, z->y * scale};
  take_step(phase, constants->arguments, &z->x, &z->y, c.x, c.y, 0, 0);
  const RealsByLane norm = {norm_of(z->x, z->y)};
  RealsByLane lead;
  FOR_EACH_LANE(lane) lead.lane[lane] = log2_of_real(norm.lane[lane]) - 2 * degree * log2_radius;
  return norm.all > 0 && norm.all < INFINITY ? lead.all : (reals)0;
}

// The shift sums the log2 of each coming step's squared leading coefficient, over the product of the degrees up to it.
INLINE reals measured_shift(const Constants* constants, constant Smoothing* smoothing, Complexes z, Complexes c,
                            ints phase) {
  reals shift = 0, weight = 1;
#pragma unroll 1
  for (int step = 0; step < MOST_EXTRA_STEPS + PHASES - 1; ++step) {
    const ints takes_step = phase <= step && weight > 0x1p-12f;
    if (!ANY(weight > 0x1p-12f)) break;
    Complexes next = z;
    const reals lead = step_direction(constants, smoothing, step % PHASES, &next, c);
    z = (Complexes){takes_step ? next.x : z.x, takes_step ? next.y : z.y};
    weight = takes_step ? weight / smoothing->phases[step % PHASES].degree : weight;
    shift = takes_step ? fused(weight, lead, shift) : shift;
  }
  return shift;
}

// `phase` is that of each lane's next step.
INLINE void iterate_far(const Constants* constants, constant Smoothing* smoothing, FarOrbits* far, Complexes c,
                        ints phase, ints going) {
  far->steps = 0;
  ints overflows = MASK(false);
#pragma unroll 1
  for (int step = 0; step < (smoothing->is_regular ? MOST_EXTRA_STEPS + PHASES - 1 : 0); ++step) {
    going = going && !overflows && norm_of(far->z.x, far->z.y) < constants->far_squared;
    if (!ANY(going)) break;
    Jet next = far->z;
    step_jet(constants, step % PHASES, &next, c, constants->scale);
    if (MAY_OVERFLOW) overflows = overflows || (going && phase <= step && !IS_FINITE(next.x, next.y));
    const ints takes_step = going && phase <= step && !overflows;
    choose_jet(&far->z, takes_step, &next);
    far->steps = takes_step ? far->steps + 1 : far->steps;
  }

  const RealsByLane norm = {norm_of(far->z.x, far->z.y)};
  const IntsByLane next_phase = {(phase + far->steps) % PHASES};
  RealsByLane height = {smoothing->lead_varies
                            ? measured_shift(constants, smoothing, (Complexes){far->z.x, far->z.y}, c, next_phase.all)
                            : (reals)0};
  FOR_EACH_LANE(lane) {
    const float shift = smoothing->lead_varies ? height.lane[lane] : smoothing->phases[next_phase.lane[lane]].shift;
    height.lane[lane] = log2_of_real(norm.lane[lane]) + shift;
  }
  far->height = height.all;
  // A step also overflows beside a pole, where z is small.
  far->is_far = norm.all < INFINITY && (norm.all >= constants->far_squared || (overflows && height.all > 0.125f));
}
