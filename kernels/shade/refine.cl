// These kernels give more samples to the pixels that need them. For a given number of samples in all, a picture's error
// is least when each pixel has them in proportion to their standard deviation. That is first guessed from the
// neighbors, and then more and more from the pixel's own samples.
//
// `means` holds the linear colors so far. `spreads` holds the means of their squares, and in w the neighbors' variance.

#include "shade/color.cl"

// A pixel wants a sample for each so many sRGB levels of its deviation.
#define LEVELS_A_SAMPLE 1.5f
// The neighbors count as so many samples.
#define NEIGHBORS_WEIGHT 8

// The result is the mean variance of the sRGB levels. Those go about as the square root of linear ones.
INLINE float in_levels(float3 variance, float3 mean) {
  const float3 each = variance / (mean + 0.01f);
  return (each.x + each.y + each.z) * (255.0f * 255 / 4 / 3);
}

// An edge of the alpha shows as a gray one would.
INLINE float3 shown(float4 color) { return TRANSPARENT ? color.xyz + 0.2f * (1 - color.w) : color.xyz; }

INLINE bool wants_more(float variance, uint samples) {
  return variance > (LEVELS_A_SAMPLE * samples) * (LEVELS_A_SAMPLE * samples);
}

// A steady gradient needs no more samples, so the variance is that from the plane which fits the 3x3 pixels best. Only
// the pixels from `first` to `end` are flagged, and one more flag than there are pixels is written.
kernel void judge_neighbors(uint count, uint width, uint first, uint end, global const float4* means,
                            global float4* spreads, global uint* flags) {
  const uint index = get_global_id(0);
  if (index > count) return;
  flags[index] = 0;
  if (index < first || index >= end) return;
  const int row = index / width, column = index - row * width;
  const float3 own = shown(means[index]);
  float3 sum = 0, squares = 0, across = 0, down = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      const uint other = clamp(row + y, 0, (int)(count / width) - 1) * width + clamp(column + x, 0, (int)width - 1);
      const float3 level = shown(means[other]) - own;
      sum += level;
      squares += level * level;
      across += (float)x * level;
      down += (float)y * level;
    }
  }
  const float3 residue = squares - sum * sum * (1.0f / 9) - (across * across + down * down) * (1.0f / 6);
  const float variance = in_levels(residue * (1.0f / 6), own + sum * (1.0f / 9));
  spreads[index] = (float4)(own * own, variance);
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
                        uint taken, uint added, global float4* means, global float4* spreads, global uint* flags) {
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
    flags[pixel] =
        wants_more((own + NEIGHBORS_WEIGHT * spread.w) / (taken + added - 1 + NEIGHBORS_WEIGHT), taken + added);
  }
}

// The means have `margin` rows above those of the film.
kernel void store_refined(global const ShadeParams* look, global const float4* means, uint top, uint rows, uint margin,
                          global uchar* colors, global float4* linear_rgb) {
  const uint2 pixel = first_pixel_of_item(look->width);
  if (pixel.y >= rows) return;
  float4 own[LANES];
  FOR_EACH_LANE(lane) own[lane] = means[(pixel.y + margin) * look->width + min(pixel.x + lane, look->width - 1)];
  store_means(look, channels_of(own), pixel.y * look->width, pixel.x, top + pixel.y, colors, linear_rgb);
}
