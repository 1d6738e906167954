// Colors escape records.

// As in core/render/painter.cpp.
typedef struct {
  long limit;
  long least_count;  // The survey's lowest count, taken off in integers so that large counts keep their fraction.
  float least_fraction;
  float per_step;  // The inverse of the spread of counts.
  float turns;     // Through the palette, for each doubling.
  uint palette_size;
} Look;

// The palette is a ring of colors in linear light, with the first repeated at the end.
INLINE float4 palette_at(global const float4* palette, uint size, float turns) {
  const float position = (turns - floor(turns)) * size;
  const uint index = min((uint)position, size - 1);
  return fma(palette[index + 1] - palette[index], (float4)(position - index), palette[index]);
}

// Counts rise without bound towards the set, so the palette follows their logarithm.
INLINE float smooth_turns(Look look, long count, float fraction) {
  const float rise = ((float)(count - look.least_count) + (fraction - look.least_fraction)) * look.per_step;
  return look.turns * copysign(quick_log2(1 + fabs(rise)), rise);
}

INLINE float4 to_srgb(float4 light) {
  const float4 curved = fma(quick_exp2_of_4(quick_log2_of_4(light) * (1 / 2.4f)), (float4)1.055f, (float4)(-0.055f));
  return light > 0.0031308f ? curved : light * 12.92f;
}

kernel void color(Look look, global const float4* palette, uint count, global const long* counts,
                  global const Escape* escapes, global uchar* colors) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  float4 light = 0;
  if (counts[index] < look.limit) {
    light = palette_at(palette, look.palette_size, smooth_turns(look, counts[index], escapes[index].fraction));
  }
  const int4 level = convert_int4(fma(to_srgb(light), (float4)255, (float4)0.5f));
  colors[3 * index] = level.x;
  colors[3 * index + 1] = level.y;
  colors[3 * index + 2] = level.z;
}
