// Makes a frame from the strips that it shows. A pixel is the mean light of the records under it, each weighed by how
// much of its cell the pixel covers. The records stay where they are in the plane, so nothing shimmers as they pass.

#define STRIPS_IN_VIEW 4

// As in core/render/resampler.cpp.
typedef struct {
  float log2_radius;    // Of a strip, in its own pixels.
  float overhang;       // Doublings by which the outermost strip is larger than that here, from 0 to 1.
  float magnification;  // 2^overhang.
  float turn;           // Of the frame against the strips, in turns.
  uint level_count;
  uint height;
} Lens;

typedef struct {
  global const long* counts[STRIPS_IN_VIEW];  // From the outermost in, like the next.
  global const Escape* escapes[STRIPS_IN_VIEW];
  global const Look* look;
  global const float4* palette;
  global const float* quantiles;
} Sources;

// Indexing an array of pointers would put it in memory on a GPU.
#define CHOSEN(array, i) ((i) < 2 ? ((i) == 0 ? array[0] : array[1]) : ((i) == 2 ? array[2] : array[3]))

// In turns. The odd polynomial is a least-squares fit of the arctangent on [0, 1], good to 1e-7 of a turn.
INLINE float angle_of(float x, float y) {
  const float ratio = fmin(fabs(x), fabs(y)) / fmax(fmax(fabs(x), fabs(y)), 1e-6f);
  const float square = ratio * ratio;
  float sum = 0.00105966553f;
  sum = fma(sum, square, -0.00526876182f);
  sum = fma(sum, square, 0.0125730966f);
  sum = fma(sum, square, -0.0210018666f);
  sum = fma(sum, square, 0.0315077154f);
  sum = fma(sum, square, -0.0530240622f);
  float angle = fma(sum, square, 0.159154246f) * ratio;
  angle = fabs(y) > fabs(x) ? 0.25f - angle : angle;
  return copysign(x < 0 ? 0.5f - angle : angle, y);
}

// The part of cell `i` that lies between the two ends of a span.
INLINE float share_of(int i, float2 span) { return fmin(i + 1.0f, span.y) - fmax((float)i, span.x); }

// `inward` is in doublings from the level's radius, and `around` in turns from 0 to 2.
INLINE float4 mean_light(const Sources* sources, Lens lens, Level level, float2 inward, float2 around) {
  // Only so much of a level is in view at every moment, and what comes and goes would flicker.
  const float farthest = clamp(inward.y, 0x1p-15f, STRIPS_IN_VIEW - 1.0f);
  const float2 rows = ((float2)(clamp(inward.x, 0.0f, farthest - 0x1p-16f), farthest) + lens.overhang) * level.rows;
  const float2 columns = around * level.columns;
  float4 sum = 0;
  float weights = 0;
  for (int row = rows.x; row < rows.y && row < STRIPS_IN_VIEW * level.rows; ++row) {
    const uint strip = (row >= level.rows) + (row >= 2 * level.rows) + (row >= 3 * level.rows);
    const uint start = row_start(level, row - strip * level.rows);
    global const long* const counts = CHOSEN(sources->counts, strip) + start;
    global const Escape* const escapes = CHOSEN(sources->escapes, strip) + start;
    const float row_weight = share_of(row, rows);
    for (int column = columns.x; column < columns.y; ++column) {
      const uint index = column_start(column < level.columns ? column : column - level.columns);
      Escape escape = escapes[index];
      escape.distance *= lens.magnification / (1 << strip);
      escape.angle -= 2 * M_PI_F * lens.turn;
      const float weight = row_weight * share_of(column, columns);
      sum = fma(light_of(sources->look, sources->palette, sources->quantiles, counts[index], escape), weight, sum);
      weights += weight;
    }
  }
  return sum / weights;
}

kernel void resample(global const Look* restrict looks, global const float4* palette, global const float* quantiles,
                     uint frame, Lens lens, global const Level* levels, global const long* counts_0,
                     global const Escape* escapes_0, global const long* counts_1, global const Escape* escapes_1,
                     global const long* counts_2, global const Escape* escapes_2, global const long* counts_3,
                     global const Escape* escapes_3, uint top, uint count, global uchar* colors) {
  if (get_global_id(0) >= count) return;
  const Sources sources = {{counts_0, counts_1, counts_2, counts_3},
                           {escapes_0, escapes_1, escapes_2, escapes_3},
                           &looks[frame],
                           palette,
                           quantiles};
  const uint width = sources.look->width;
  const uint2 pixel = (uint2)((uint)get_global_id(0) % width, top + (uint)get_global_id(0) / width);
  const float x = pixel.x + 0.5f - 0.5f * width, y = 0.5f * lens.height - pixel.y - 0.5f;
  const float radius = sqrt(fma(x, x, y * y));
  const float2 inward =
      lens.log2_radius - (float2)(quick_log2(radius + 0.5f), quick_log2(fmax(radius - 0.5f, 0x1p-8f)));
  const float arc = 1 / fmax(2 * M_PI_F * radius, 1.0f);
  float from = angle_of(x, y) + lens.turn - 0.5f * arc;
  from = fmin(from - floor(from), 0x1.fffffep-1f);

  // From a third of the radius inward, each level hands over to the next within a doubling.
  const float due = clamp(lens.log2_radius - quick_log2(3 * radius + 0x1p-8f), 0.0f, lens.level_count - 1.0f);
  float4 light = 0;
  for (int level = due; level < due + 1; ++level) {
    light +=
        (1 - fabs(due - level)) * mean_light(&sources, lens, levels[level], inward - level, (float2)(from, from + arc));
  }
  store_pixel(sources.look, light, pixel, colors, ((size_t)frame * lens.height + pixel.y) * width + pixel.x);
}
