// These kernels make a frame from the strips that it shows. shade_strip() gives each record in view its linear RGB, and
// resample() makes each pixel the mean of the cells under it, weighted by the area that it covers. Records stay fixed
// in the plane, so the picture does not shimmer as it zooms.

#include "grid/strip.cl"
#include "shade/encode.cl"

// A level has full weight at this many doublings in from its radius, and fades out over one doubling either way.
#define BEST_DEPTH 1.5849625f

// The result is |cos| of an angle in turns, to within 0.06.
INLINE float rough_cosine(float turns) {
  const float from_peak = 4 * (turns - 0.5f * rint(2 * turns));
  return 1 - from_peak * from_peak;
}

// The test is conservative, with a margin of more than a tile and a pixel. `number` is the level's.
INLINE bool is_in_view(StripView strip_view, uint width, uint strip, Level level, uint number, uint2 tile) {
  const float inward = strip - strip_view.overhang + (tile.y + 0.5f) * STRIP_TILE_HEIGHT / level.rows;
  const float log2_level = strip_view.log2_radius - number;
  const float radius = quick_exp2(log2_level - inward);
  const float best = quick_exp2(log2_level - BEST_DEPTH);
  const float margin = 12 + radius * (strip_view.blur_doublings + 2 * M_PI_F * strip_view.blur_turns);
  if (radius < best / 2 - margin || (number > 0 && radius > best * 2 + margin)) return false;
  const float angle = (tile.x + 0.5f) * STRIP_TILE_WIDTH / level.columns - strip_view.turn;
  return radius * (rough_cosine(angle) - 0.06f) < 0.5f * width + margin &&
         radius * (rough_cosine(angle - 0.25f) - 0.06f) < 0.5f * strip_view.height + margin;
}

#if READS_NEIGHBORS
// The neighbors of a point lie anticlockwise and inward, or outward in a strip's last row. The level's outer edge has
// the radius 2^log2_edge in the frame's pixels.
INLINE void find_neighbors(RecordLanes* records, Level level, uint2 tile, uints index, float log2_edge) {
  const uints column = tile.x * STRIP_TILE_WIDTH + index % STRIP_TILE_WIDTH;
  const uints row = tile.y * STRIP_TILE_HEIGHT + index / STRIP_TILE_WIDTH % STRIP_TILE_HEIGHT;
  const ints inward = row + 1 < level.rows ? (ints)1 : (ints)-1;
  uints beside, within;
  FOR_EACH_LANE(lane) {
    LANE(beside, lane) = row_start(level, LANE(row, lane)) + column_start((LANE(column, lane) + 1) % level.columns);
    LANE(within, lane) = row_start(level, LANE(row, lane) + LANE(inward, lane)) + column_start(LANE(column, lane));
  }
  const reals angle = (CONVERT(reals, column) + 0.5f) / (float)level.columns - records->turn;
  const reals inverse_radius = exp2_of((CONVERT(reals, row) + 0.5f) / (float)level.rows - log2_edge);
  const reals x = sine_of_turns(angle + 0.25f) * inverse_radius, y = sine_of_turns(angle) * inverse_radius;
  const float around = level.columns / (2 * M_PI_F);
  const reals outward = CONVERT(reals, inward) * (level.rows / -M_LN2_F);
  records->neighbors[0] = (Neighbor){beside, -y * around, x * around};
  records->neighbors[1] = (Neighbor){within, x * outward, y * outward};
}
#endif

// Sixteen bits a channel are finer than any video, and keep a CPU's caches from being the bottleneck.
kernel void shade_strip(STYLE_PARAMETERS, uint frame, StripView strip_view, global const Level* levels, uint strip,
                        uint first, uint end, RECORD_PARAMETERS, global uint2* linear_rgb) {
  first += get_global_id(0) * LANES;
  if (first >= end) return;
  const Style style = STYLE_OF_FRAME(frame);
  uint number = 0;
  while (first >= levels[number].first + levels[number].columns * levels[number].rows) ++number;
  const Level level = levels[number];
  const uint2 tile = tile_of(level, first);
  if (!is_in_view(strip_view, style.look->width, strip, level, number, tile)) return;
  RecordLanes records = {counts, details, statistics, quick_exp2(strip_view.overhang - strip), strip_view.turn};
  const uints index = first + lane_numbers();
#if READS_NEIGHBORS
  find_neighbors(&records, level, tile, index, strip_view.log2_radius - number - strip + strip_view.overhang);
#endif
  const Rgba color = shade(&style, &records, &index);
#define FIXED(channel) clamp(CONVERT(ints, fused(color.channel, 65535.0f, 0.5f)), 0, 65535)
  const ints low = FIXED(red) | FIXED(green) << 16, high = FIXED(blue) | (TRANSPARENT ? FIXED(alpha) << 16 : 0);
  linear_rgb += (size_t)strip * strip_view.points + first;
  FOR_EACH_LANE(lane) linear_rgb[lane] = (uint2)(LANE(low, lane), LANE(high, lane));
}

INLINE float share_of(int i, float2 span) { return min(i + 1.0f, span.y) - max((float)i, span.x); }

// `inward` is in doublings from the level's radius, and `around` in turns from 0 to 2.
INLINE float4 mean_rgb(global const ushort4* linear_rgb, StripView strip_view, Level level, float2 inward,
                       float2 around) {
  // Only STRIPS_IN_VIEW - 1 doublings of a level are present at every zoom, and reading further would flicker.
  const float farthest = clamp(inward.y, 0x1p-15f, STRIPS_IN_VIEW - 1.0f);
  const float2 rows =
      ((float2)(clamp(inward.x, 0.0f, farthest - 0x1p-16f), farthest) + strip_view.overhang) * level.rows;
  const float2 columns = around * level.columns;
  float4 sum = 0;
  for (int row = rows.x; row < rows.y; ++row) {
    const uint strip = (row >= level.rows) + (row >= 2 * level.rows) + (row >= 3 * level.rows);
    global const ushort4* const line =
        linear_rgb + (size_t)strip * strip_view.points + row_start(level, row - strip * level.rows);
    float4 along = 0;
    for (int column = columns.x; column < columns.y; ++column) {
      const ushort4 rgb = line[column_start(column < level.columns ? column : column - level.columns)];
      along = fma(convert_float4(rgb), share_of(column, columns), along);
    }
    sum = fma(along, share_of(row, rows), sum);
  }
  return sum / (65535 * (rows.y - rows.x) * (columns.y - columns.x));
}

kernel void resample(STYLE_PARAMETERS, uint frame, StripView strip_view, global const Level* levels,
                     global const ushort4* linear_rgb, uint top, uint rows, uint film_row, global uchar* colors) {
  global const ShadeParams* const look = &looks[frame];
  const uint2 pixel = first_pixel_of_item(look->width) + (uint2)(0, top);
  if (pixel.y >= top + rows) return;
  const reals x = CONVERT(reals, CONVERT(ints, consecutive(pixel.x, look->width - 1))) + (0.5f - 0.5f * look->width);
  const reals y = 0.5f * strip_view.height - pixel.y - 0.5f;
  const reals radius = sqrt(norm_of(x, y));
  const reals outer = strip_view.log2_radius - log2_of(radius + 0.5f) - strip_view.blur_doublings;
  const reals inner = strip_view.log2_radius - log2_of(max(radius - 0.5f, 0x1p-8f)) + strip_view.blur_doublings;
  const reals arc = min(1 / max(2 * M_PI_F * radius, 1.0f) + 2 * strip_view.blur_turns, 1.0f);
  reals from = angle_of(x, y) + strip_view.turn - 0.5f * arc;
  from = min(from - floor(from), 0x1.fffffep-1f);
  const reals ideal =
      clamp(strip_view.log2_radius - BEST_DEPTH - log2_of(radius + 0x1p-8f), 0.0f, strip_view.level_count - 1.0f);

  float4 means[LANES];
  FOR_EACH_LANE_IN_TURN(lane) {
    const float2 inward = (float2)(LANE(outer, lane), LANE(inner, lane));
    const float2 around = (float2)(LANE(from, lane), LANE(from, lane) + LANE(arc, lane));
    float4 mean = 0;
    for (int level = LANE(ideal, lane); level < LANE(ideal, lane) + 1; ++level) {
      mean += (1 - fabs(LANE(ideal, lane) - level)) *
              mean_rgb(linear_rgb, strip_view, levels[level], inward - level, around);
    }
    means[lane] = mean;
  }
  const ulong first = (ulong)(film_row + pixel.y - top) * look->width;
  store_pixels(look, channels_of(means), pixel.x, pixel.y, row_in(look, colors, first));
}
