// This kernel converts sRGB pixels to the Y'CbCr of BT.709, in the limited range and with half as many chroma samples.

#if !defined(DEPTH)
#error "DEPTH: the bits of an RGB level, 8 or 16"
#elif !defined(VIDEO_BITS)
#error "VIDEO_BITS: the bits of a Y'CbCr sample, 8 or 10"
#endif

#if VIDEO_BITS == 8
typedef uchar VideoSample;
#else
typedef ushort VideoSample;
#endif

// Levels of 16 bits are big-endian.
int level_at(global const uchar* rgb, size_t index) {
  return DEPTH == 8 ? rgb[index] : rgb[2 * index] << 8 | rgb[2 * index + 1];
}

// The weights are for levels from 0 to 1, and `black` is the sample of 8 bits for a sum of 0.
VideoSample weighted(int red, int green, int blue, float3 weights, float black) {
  const float gain = 1 << (VIDEO_BITS - 8);
  weights *= gain * (1.0f / ((1 << DEPTH) - 1));
  return (int)fma((float)red, weights.x,
                  fma((float)green, weights.y, fma((float)blue, weights.z, black * gain + 0.5f)));
}

#define PIXEL(index) level_at(rgb, 3 * (index)), level_at(rgb, 3 * (index) + 1), level_at(rgb, 3 * (index) + 2)
// Chroma lies on the left pixel of a pair, and its neighbors have half its weight.
#define FILTERED(channel) \
  (level_at(rgb, 3 * before + channel) + 2 * level_at(rgb, 3 * left + channel) + level_at(rgb, 3 * left + 3 + channel))

// A work-item takes a pair of pixels. A row has all its Y', then its Cb, then its Cr.
kernel void convert_to_yuv(uint pairs, uint pairs_a_row, global const uchar* rgb, global VideoSample* rows) {
  const uint pair = get_global_id(0);
  if (pair >= pairs) return;
  const uint column = pair % pairs_a_row;
  const size_t left = 2 * (size_t)pair, before = column > 0 ? left - 1 : left;
  global VideoSample* const row = rows + 4 * (size_t)(pair - column);
  const float3 luma = 219 * (float3)(0.2126f, 0.7152f, 0.0722f);
  row[2 * column] = weighted(PIXEL(left), luma, 16);
  row[2 * column + 1] = weighted(PIXEL(left + 1), luma, 16);
  const int red = FILTERED(0), green = FILTERED(1), blue = FILTERED(2);
  row[2 * pairs_a_row + column] = weighted(red, green, blue, 56 * (float3)(-0.114572f, -0.385428f, 0.5f), 128);
  row[3 * pairs_a_row + column] = weighted(red, green, blue, 56 * (float3)(0.5f, -0.454153f, -0.045847f), 128);
}
