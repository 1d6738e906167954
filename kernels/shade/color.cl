// The color kernel shades the records of a band, or of a batch of frames.

#include "shade/encode.cl"

// The pixels are written as sRGB, as linear RGB, or as both. `first` is the index of their row's start.
INLINE void store_means(global const ShadeParams* look, Rgba mean, uint first, uint column, uint row,
                        global uchar* colors, global float4* linear_rgb) {
  if (linear_rgb != 0) {
    FOR_EACH_LANE(lane) linear_rgb[first + min(column + lane, look->width - 1)] = COLOR_OF_LANE(mean, lane);
  }
  if (colors != 0) store_pixels(look, mean, column, row, row_in(look, colors, first));
}

// The kernel runs once for each sample. `sums` accumulates the linear RGB of the earlier samples, and the last sample
// writes the pixels. The records have `margins` rows more than those, above and below.
kernel void color(STYLE_PARAMETERS, RECORD_PARAMETERS, uint top, uint rows, uint2 margins, uint sample,
                  global float4* sums, global uchar* colors, global float4* linear_rgb) {
  const uint frame = get_global_id(2);
  const Style style = STYLE_OF_FRAME(frame);
  global const ShadeParams* const look = style.look;
  const uint2 pixel = first_pixel_of_item(look->width);
  if (pixel.y >= rows) return;
  const uint first = (frame * rows + pixel.y) * look->width;
  const uints columns = consecutive(pixel.x, look->width - 1), index = first + margins.x * look->width + columns;
  RecordLanes records = {counts, details, statistics, 1, 0};
#if READS_NEIGHBORS
  // At the picture's edges the neighbor lies on the other side.
  const ints right = columns + 1 < look->width ? (ints)1 : (ints)(look->width > 1 ? -1 : 0);
  const int down = pixel.y + 1 < rows + margins.y ? 1 : pixel.y + margins.x > 0 ? -1 : 0;
  records.neighbors[0] = (Neighbor){index + CONVERT(uints, right), CONVERT(reals, right), (reals)0};
  records.neighbors[1] = (Neighbor){index + down * look->width, (reals)0, (reals)-down};
#endif
  Rgba mean = shade(&style, &records, &index);
  if (look->samples > 1) {
    float4 totals[LANES];
    FOR_EACH_LANE(lane) {
      totals[lane] = COLOR_OF_LANE(mean, lane);
      if (sample > 0) totals[lane] += AT(float4, sums, first + LANE(columns, lane));
    }
    if (sample + 1 < look->samples) {
      FOR_EACH_LANE(lane) AT(float4, sums, first + LANE(columns, lane)) = totals[lane];
      return;
    }
    FOR_EACH_LANE(lane) totals[lane] *= 1.0f / look->samples;
    mean = channels_of(totals);
  }
  store_means(look, mean, first, pixel.x, top + pixel.y, colors, linear_rgb);
}
