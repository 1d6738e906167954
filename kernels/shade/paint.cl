// A layer takes a color from a palette, blends it with what lies under it, and paints the result over that.
// core/render/shader.cpp writes the function shade(), which does so for each layer of a look.

#include "shade/channels.cl"

// The levels are linear. The alpha is 1 unless the program is TRANSPARENT.
typedef struct {
  reals red, green, blue, alpha;
} Rgba;

INLINE reals to_srgb(reals level) {
  return level > 0.0031308f ? fused(exp2_of(log2_of(level) * (1 / 2.4f)), 1.055f, -0.055f) : level * 12.92f;
}
INLINE reals from_srgb(reals level) {
  return level > 0.04045f ? exp2_of(log2_of(fused(level, 1 / 1.055f, 0.055f / 1.055f)) * 2.4f) : level * (1 / 12.92f);
}

// What is not a number becomes 0.
INLINE reals saturated(reals value) { return lesser(greater(value, 0), 1); }

// Reading whole colors and transposing them into channels is far quicker on a CPU than gathering each channel.
INLINE Rgba channels_of(const float4* colors) {
#if LANES == 1
  return (Rgba){colors->x, colors->y, colors->z, TRANSPARENT ? colors->w : 1};
#else
#define FOUR_FROM(i) ((float16)(colors[i], colors[(i) + 1], colors[(i) + 2], colors[(i) + 3]))
#define CHANNEL(parts) (float16)(FOUR_FROM(0).parts, FOUR_FROM(4).parts, FOUR_FROM(8).parts, FOUR_FROM(12).parts)
  return (Rgba){CHANNEL(s048c), CHANNEL(s159d), CHANNEL(s26ae), TRANSPARENT ? CHANNEL(s37bf) : (reals)1};
#endif
}
#define COLOR_OF_LANE(color, lane) \
  (float4)(LANE((color).red, lane), LANE((color).green, lane), LANE((color).blue, lane), LANE((color).alpha, lane))

INLINE Rgba solid_color(global const float* levels) {
  return (Rgba){(reals)levels[0], (reals)levels[1], (reals)levels[2], (reals)1};
}

INLINE Rgba gray_color(reals value) {
  const reals level = from_srgb(saturated(value));
  return (Rgba){level, level, level, (reals)1};
}

INLINE reals on_scene_palette(const Style* style, reals value) {
  return fused(isnan(value) ? 0 : value, style->look->scale, style->look->offset);
}

// `ring` holds the place of the palette's first color, and then the number of its colors.
INLINE Rgba palette_color(const Style* style, global const float* ring, reals turns, const bool repeats) {
  const reals position = repeats ? saturated(turns - floor(turns)) * ring[1] : saturated(turns) * (ring[1] - 1);
  const ints index = min(CONVERT(ints, position), (int)ring[1] - 1);
  const reals part = position - CONVERT(reals, index);
  float4 colors[LANES];
  FOR_EACH_LANE(lane) {
    global const float4* const pair = style->rings + (int)ring[0] + LANE(index, lane);
    colors[lane] = fma(pair[1] - pair[0], (float4)(LANE(part, lane)), pair[0]);
  }
  return channels_of(colors);
}

INLINE reals hard_light(reals under, reals over) {
  under = to_srgb(under);
  over = 2 * to_srgb(over);
  return from_srgb(over < 1 ? under * over : 1 - (1 - under) * (2 - over));
}

// The levels a and b are those of the colors under and over.
#define DEFINE_BLEND(name, expression)                                                            \
  INLINE reals level_by_##name(reals a, reals b) { return expression; }                           \
  INLINE Rgba blend_##name(Rgba under, Rgba over) {                                               \
    return (Rgba){level_by_##name(under.red, over.red), level_by_##name(under.green, over.green), \
                  level_by_##name(under.blue, over.blue), (reals)1};                              \
  }
DEFINE_BLEND(normal, b)
DEFINE_BLEND(multiply, (a * b))
DEFINE_BLEND(screen, fused(1 - a, b, a))
DEFINE_BLEND(add, lesser(a + b, 1))
DEFINE_BLEND(darken, lesser(a, b))
DEFINE_BLEND(lighten, greater(a, b))
DEFINE_BLEND(difference, from_srgb(absolute(to_srgb(a) - to_srgb(b))))
DEFINE_BLEND(overlay, hard_light(b, a))
DEFINE_BLEND(hard_light, hard_light(a, b))

// A surface that is lit by 0.8 keeps its color. The highlight is white, but scales with the surface's brightness, so
// that it does not wash out dark areas.
INLINE Rgba blend_light(const Style* style, Rgba under, reals lit) {
  lit = saturated(lit);
  const reals glint = lit * lit * (lit * lit), diffuse = 1.9f * lit * lit * lit + 0.03f;
  const reals shine = style->look->highlights * glint * glint * under.green;
  return (Rgba){lesser(under.red * diffuse + shine, 1), lesser(under.green * diffuse + shine, 1),
                lesser(under.blue * diffuse + shine, 1), (reals)1};
}

INLINE Rgba blank_canvas(const Style* style) {
  Rgba canvas = solid_color(style->look->interior);
  canvas.alpha = TRANSPARENT ? 0 : 1;
  return canvas;
}

INLINE void cover(Rgba* canvas, Rgba color, ints region) {
  *canvas = (Rgba){region ? color.red : canvas->red, region ? color.green : canvas->green,
                   region ? color.blue : canvas->blue, region ? (reals)1 : canvas->alpha};
}

// Only a layer that `adds_alpha` shows where nothing lies under it.
INLINE void paint(Rgba* canvas, Rgba color, ints region, reals opacity, const bool adds_alpha) {
  opacity = region ? saturated(opacity) : 0;
  if (TRANSPARENT && adds_alpha) {
    canvas->alpha = fused(1 - canvas->alpha, opacity, canvas->alpha);
    opacity /= greater(canvas->alpha, FLT_MIN);
  }
  canvas->red = fused(color.red - canvas->red, opacity, canvas->red);
  canvas->green = fused(color.green - canvas->green, opacity, canvas->green);
  canvas->blue = fused(color.blue - canvas->blue, opacity, canvas->blue);
}

INLINE Rgba scaled_by(Rgba color, reals factor) {
  return (Rgba){color.red * factor, color.green * factor, color.blue * factor, color.alpha};
}

// The result is premultiplied by its alpha, so that samples can be averaged.
CPU_CALL Rgba shade(const Style* style, const RecordLanes* records, const uints* lanes);
