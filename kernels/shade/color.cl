// The color kernel shades the records of a band, or of a batch of frames.

#include "shade/encode.cl"

// The kernel runs once for each sample. `sums` accumulates the linear RGB of the earlier samples, and the last sample
// writes the pixels as sRGB, as linear RGB, or as both.
kernel void color(STYLE_PARAMETERS, uint top, uint rows, uint sample, global const long* counts,
                  global const RecordDetail* details, global float4* sums, global uchar* colors,
                  global float4* linear_rgb) {
  const uint frame = get_global_id(2);
  const Style style = STYLE_OF_FRAME(frame);
  global const ShadeParams* const look = style.look;
  const uint2 pixel = first_pixel_of_item(look->width);
  if (pixel.y >= rows) return;
  const uint first = (frame * rows + pixel.y) * look->width;
  const RecordLanes records = {counts, details, first + consecutive(pixel.x, look->width - 1), 1, 0};
  LinearRgb rgb = shade(&style, &records);
  if (look->samples > 1) {
    float4 totals[LANES];
    FOR_EACH_LANE(lane) {
      totals[lane] = (float4)(LANE(rgb.red, lane), LANE(rgb.green, lane), LANE(rgb.blue, lane), 0);
      if (sample > 0) totals[lane] += AT(float4, sums, LANE(records.index, lane));
    }
    if (sample + 1 < look->samples) {
      FOR_EACH_LANE(lane) AT(float4, sums, LANE(records.index, lane)) = totals[lane];
      return;
    }
    rgb = dimmed(channels_of(totals), 1.0f / look->samples);
  }
  if (linear_rgb != 0) {
    FOR_EACH_LANE(lane) {
      linear_rgb[LANE(records.index, lane)] =
          (float4)(LANE(rgb.red, lane), LANE(rgb.green, lane), LANE(rgb.blue, lane), 0);
    }
  }
  if (colors != 0) store_pixels(look, rgb, pixel.x, top + pixel.y, row_in(look, colors, first));
}
