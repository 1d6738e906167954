// An orbit that has converged is stored as it was before its last step. That step is taken again here, so that the last
// two moves are known. Smooth counts and distances are measured on those.

#include "common/logarithm.cl"

// A move that is shorter than this share of z is mostly rounding.
#define LEAST_RESOLVED_MOVE (DOUBLE_PRECISION ? 0x1p-49f : 0x1p-21f)

typedef struct {
  Jet move;  // This is the move before the last, which is at least as long as the tolerance. It points backwards.
  Complexes last_z;
  reals last_move;  // This is a squared length.
  ints has_converged;
} Convergences;

// `phase` is that of each lane's last step. Only the lanes that are `one_short` of their count can have converged.
INLINE void repeat_last_steps(const Constants* constants, Convergences* found, const Jet* before, Complexes c,
                              ints phase, ints one_short) {
  Jet after = *before;
#pragma unroll 1
  for (int each = 0; each < PHASES; ++each) {
    Jet next = *before;
    step_jet(constants, each, &next, c, constants->scale);
    choose_jet(&after, phase == each, &next);
  }
  found->last_z = part_of(&after, 0);
  found->last_move = move_of(&after);
  // Perturbation has rounded the move in another way, so this only tells the step from one that overflowed.
  found->has_converged = one_short && found->last_move < 4 * constants->converge_squared + 0x1p-10f;
  found->move = jet_at((Complexes){before->x - PREVIOUS(before, 0).x, before->y - PREVIOUS(before, 0).y});
#if DERIVATIVES
  for (int column = 0; column < DERIVATIVES; ++column) {
    found->move.dx[column] = PREVIOUS(before, 1 + column).x - before->dx[column];
    found->move.dy[column] = PREVIOUS(before, 1 + column).y - before->dy[column];
  }
#endif
}

// A depth is log2 of the tolerance's square over a move's square, so an orbit ends where it becomes positive.
typedef struct {
  float before, last;
} Depths;

INLINE Depths depths_of(const Constants* constants, const Convergences* found, int lane, bool is_first_step) {
  const real x = LANE(found->last_z.x, lane), y = LANE(found->last_z.y, lane);
  const real resolved = fma(x, x, y * y) * (LEAST_RESOLVED_MOVE * LEAST_RESOLVED_MOVE) + 0x1p-126f;
  const float tolerance = log2_of_real(constants->converge_squared);
  const float before = is_first_step ? tolerance / 2 : log2_of_real(LANE(norm_of(found->move.x, found->move.y), lane));
  // A move that is lost in rounding is taken to be the square of the one before, as in Newton's method.
  const real last = LANE(found->last_move, lane);
  const float log2_last = last > resolved ? log2_of_real(last) : fmin(log2_of_real(resolved), 2 * before);
  return (Depths){fmin(tolerance - before, 0), fmax(tolerance - log2_last, 0x1p-20f)};
}

// The fraction runs from -1 to 0, so that it meets the next count's whatever the rate of convergence. In the logarithm
// of the height, which is -log2 of a move's square, quadratic convergence is steady, and linear convergence nearly so.
INLINE float converged_fraction_of(const Constants* constants, Depths depths) {
  const float height = fmax(-log2_of_real(constants->converge_squared), 16);
  const float below = -quick_log2(fmax(1 + depths.before / height, 0x1p-6f)),
              above = quick_log2(1 + depths.last / height);
  return -above / fmax(below + above, 0x1p-30f);
}

// The result is the bits of a half float. What is too small for a normal one is +0, and what is too large is the
// largest.
INLINE uint half_bits(float value) {
  const float size = fmin(fabs(value), 65504.0f);
  return size < 0x1p-14f ? 0 : (value < 0 ? 0x8000 : 0) | (as_uint(size) - (112 << 23) + 0x1000) >> 13;
}

INLINE uint attractor_of(const Convergences* found, int lane) {
  const uint halves = half_bits(LANE(found->last_z.x, lane)) | half_bits(LANE(found->last_z.y, lane)) << 16;
  return halves == 0 ? 0x8000 : halves;
}
