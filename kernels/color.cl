// Colors the escape records of a band, or of a batch of frames.

// Runs once for each sample. `sums` carries the light of the earlier ones, and the last writes the pixel.
kernel void color(global const Look* restrict looks, global const float4* palette, global const float* quantiles,
                  uint top, uint count, uint sample, global const long* counts, global const Escape* escapes,
                  global float4* sums, global uchar* colors, ulong first_color) {
  const uint in_frame = get_global_id(0);
  if (in_frame >= count) return;
  global const Look* const look = &looks[get_global_id(2)];
  const uint index = (uint)get_global_id(2) * count + in_frame;
  float4 light = light_of(look, palette, quantiles, AT(long, counts, index), AT(Escape, escapes, index));
  if (look->samples > 1) {
    if (sample > 0) light += sums[index];
    sums[index] = light;
    if (sample + 1 < look->samples) return;
    light *= 1.0f / look->samples;
  }
  const uint row = in_frame / look->width;
  store_pixel(look, light, (uint2)(in_frame - row * look->width, top + row), colors, first_color + index);
}
