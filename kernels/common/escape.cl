// The escape record: all that coloring knows about a pixel. Its 64-bit count lies in an array of its own.

typedef struct __attribute__((aligned(16))) {
  float fraction;  // count + fraction is continuous from pixel to pixel.
  float distance;  // To the set, in pixels; 0 when not estimated.
  float angle;     // Of the direction away from the set, in radians.
  uint period;     // Of the cycle that an interior pixel settled on; 0 when none was found. See EscapeDetail.
} RecordDetail;
