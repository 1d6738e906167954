// These kernels give more samples to the pixels that need them. For a given number of samples in all, a picture's error
// is least when each pixel has them about in proportion to their standard deviation. That is first guessed from the
// neighbors, and then more and more from the pixel's own samples.
//
// `means` holds the linear colors so far. `spreads` holds the means of their squares, and in w the neighbors' variance.
// `errors` holds the variance of each mean that has been refined, and else 0.

#include "shade/color.cl"

// A pixel wants more than 8 samples if their deviation is over so many sRGB levels.
#define DEVIATION_AT_8 30.5f
// The neighbors count as so many samples.
#define NEIGHBORS_WEIGHT 12

// The result is the mean variance of the sRGB levels. Those go about as the square root of linear ones.
INLINE float in_levels(float3 variance, float3 mean) {
  const float3 each = variance / (mean + 0.004f);
  return (each.x + each.y + each.z) * (255.0f * 255 / 4 / 3);
}

// An edge of the alpha shows as a gray one would.
INLINE float3 shown(float4 color) { return TRANSPARENT ? color.xyz + 0.2f * (1 - color.w) : color.xyz; }

// Evenly spread samples lower the error somewhat faster than random ones, so the power is above 2.
INLINE bool wants_more(float variance, uint samples) {
  return variance > DEVIATION_AT_8 * DEVIATION_AT_8 * quick_exp2(2.6f * quick_log2(samples / 8.0f));
}

INLINE float4 mean_at(global const float4* means, uint2 size, int column, int row) {
  return means[clamp(row, 0, (int)size.y - 1) * size.x + clamp(column, 0, (int)size.x - 1)];
}

// A steady gradient needs no more samples, so the variance is that from the plane which fits the 3x3 pixels best.
INLINE float variance_around(global const float4* means, uint2 size, int column, int row) {
  const float3 own = shown(mean_at(means, size, column, row));
  float3 sum = 0, squares = 0, across = 0, down = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      const float3 level = shown(mean_at(means, size, column + x, row + y)) - own;
      sum += level;
      squares += level * level;
      across += (float)x * level;
      down += (float)y * level;
    }
  }
  const float3 residue = squares - sum * sum * (1.0f / 9) - (across * across + down * down) * (1.0f / 6);
  return in_levels(residue * (1.0f / 6), own + sum * (1.0f / 9));
}

// Only the pixels of the rows from `rows.x` to before `rows.y` are flagged. One more flag than there are pixels is
// written.
kernel void judge_neighbors(uint2 size, uint2 rows, global const float4* means, global float4* spreads,
                            global float* errors, global uint* flags) {
  const uint index = get_global_id(0), row = index / size.x;
  if (index > size.x * size.y) return;
  flags[index] = 0;
  if (row < rows.x || row >= rows.y) return;
  const float variance = variance_around(means, size, index - row * size.x, row);
  spreads[index] = (float4)(shown(means[index]) * shown(means[index]), variance);
  errors[index] = 0;
  flags[index] = wants_more(variance, 1);
}

// `starts` is the scan of the flags.
kernel void list_flagged(uint count, global const uint* flags, global const uint* starts, global uint* listed) {
  const uint index = get_global_id(0);
  if (index < count && flags[index]) listed[starts[index]] = index;
}

// The records are those of `added` samples for so many listed `pixels`, as make_samples() lays them out. Where a look
// reads neighbors, each sample is followed by the points a pixel to its right and a pixel below it.
kernel void add_samples(STYLE_PARAMETERS, RECORD_PARAMETERS, global const uint* listed, uint first, uint pixels,
                        uint taken, uint added, global float4* means, global float4* spreads, global float* errors,
                        global uint* flags) {
  const uint first_entry = get_global_id(0) * LANES;
  if (first_entry >= pixels) return;
  const Style style = STYLE_OF_FRAME(0);
  RecordLanes records = {counts, details, statistics, 1, 0};
  float4 sums[LANES];
  float3 squares[LANES];
  FOR_EACH_LANE(lane) sums[lane] = 0, squares[lane] = 0;
#pragma unroll 1
  for (uint sample = 0; sample < added; ++sample) {
    const uints index = consecutive(first_entry, pixels - 1) + sample * (READS_NEIGHBORS ? 3 : 1) * pixels;
#if READS_NEIGHBORS
    records.neighbors[0] = (Neighbor){index + pixels, (reals)1, (reals)0};
    records.neighbors[1] = (Neighbor){index + 2 * pixels, (reals)0, (reals)-1};
#endif
    const Rgba color = shade(&style, &records, &index);
    FOR_EACH_LANE(lane) {
      sums[lane] += COLOR_OF_LANE(color, lane);
      squares[lane] += shown(COLOR_OF_LANE(color, lane)) * shown(COLOR_OF_LANE(color, lane));
    }
  }
  const float share = 1.0f / (taken + added);
  for (uint lane = 0; lane < min((uint)LANES, pixels - first_entry); ++lane) {
    const uint pixel = listed[first + first_entry + lane];
    const float4 mean = (means[pixel] * (float)taken + sums[lane]) * share;
    float4 spread = spreads[pixel];
    spread.xyz = (spread.xyz * (float)taken + squares[lane]) * share;
    means[pixel] = mean;
    spreads[pixel] = spread;
    const float own = in_levels(spread.xyz - shown(mean) * shown(mean), shown(mean)) * (taken + added);
    const float variance = (own + NEIGHBORS_WEIGHT * spread.w) / (taken + added - 1 + NEIGHBORS_WEIGHT);
    errors[pixel] = variance * share;
    flags[pixel] = wants_more(variance, taken + added);
  }
}

// Where much of what sets a pixel apart from its neighbors is its own sampling error, their mean is a better guess than
// its own. So it moves towards that, by half of that share, as in a Wiener filter.
INLINE float4 filtered_mean(global const float4* means, global const float* errors, uint2 size, int column, int row) {
  const float4 own = mean_at(means, size, column, row);
  const float error = errors[row * size.x + column];
  if (!(error > 0)) return own;
  const float4 beside = mean_at(means, size, column - 1, row) + mean_at(means, size, column + 1, row);
  const float4 around = beside + (mean_at(means, size, column, row - 1) + mean_at(means, size, column, row + 1));
  return own + (0.25f * around - own) * (0.5f * error / fmax(variance_around(means, size, column, row), error));
}

// The means have `margin` rows above those of the film.
kernel void store_refined(global const ShadeParams* look, uint2 size, global const float4* means,
                          global const float* errors, uint top, uint rows, uint margin, global uchar* colors,
                          global float4* linear_rgb) {
  const uint2 pixel = first_pixel_of_item(size.x);
  if (pixel.y >= rows) return;
  float4 own[LANES];
  FOR_EACH_LANE_IN_TURN(lane)
  own[lane] = filtered_mean(means, errors, size, min(pixel.x + lane, size.x - 1), pixel.y + margin);
  store_means(look, channels_of(own), pixel.y * size.x, pixel.x, top + pixel.y, colors, linear_rgb);
}
