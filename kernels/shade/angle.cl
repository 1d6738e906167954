// This arctangent serves coloring. Unlike the built-in one, it is not a library call on a CPU.

// The angle is in turns. The odd polynomial is a least-squares fit of atan on [0, 1], good to 1e-7 of a turn.
INLINE reals angle_of(reals x, reals y) {
  const reals ratio = min(absolute(x), absolute(y)) / max(max(absolute(x), absolute(y)), 1e-6f);
  const reals square = ratio * ratio;
  reals sum = 0.00105966553f;
  sum = fused(sum, square, -0.00526876182f);
  sum = fused(sum, square, 0.0125730966f);
  sum = fused(sum, square, -0.0210018666f);
  sum = fused(sum, square, 0.0315077154f);
  sum = fused(sum, square, -0.0530240622f);
  reals angle = fused(sum, square, 0.159154246f) * ratio;
  angle = absolute(y) > absolute(x) ? 0.25f - angle : angle;
  return copysign(x < 0 ? 0.5f - angle : angle, y);
}
