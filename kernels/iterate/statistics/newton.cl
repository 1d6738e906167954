// Newton's method finds the cycle that attracts an interior orbit. Each method supplies the type Cycles, and these:
//
// - find_cycles() gives each lane a point near its cycle and the period, and returns a mask of the lanes that have one.
//   An orbit that reached the limit before it settled takes the period at which it comes back best.
// - go_round() takes one period from that point with c moved by `shift`, gives the derivative of that period, and
//   moves the point by one of Newton's steps. The derivative is not a number where the orbit does not come back.
// - shorten_periods() finds the least period of a point on its cycle, since that so far may be a multiple.

// A period is guessed from returns within so many moves.
#define LONGEST_GUESS 2048
// An orbit that spirals in comes back nearest after many periods, so a return counts by its length times this power of
// its steps.
#define GUESS_BIAS(period) ((period) * (period) * (period))

// The result is the map from a point's gap after one period to the step that closes it, by rows.
INLINE real4 newton_map(real4 derivative) {
  const real4 m = (real4)(1, 0, 0, 1) - derivative;
  return (real4)(m.w, -m.y, -m.z, m.x) / fma(m.x, m.w, -m.y * m.z);
}
