// Channels are the values that a render can give for each pixel. An output asks for those that it needs.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "shared/records.h"

namespace escapade {

// Iteration gives the channels from Count on, which make up a pixel's record. Shading turns those into the first two.
// LaterSamples keeps the records of all samples but the first.
enum class Channel { Color, LinearRgb, Count, Detail, EscapeAngle, Statistics, LaterSamples };
constexpr std::array all_channels{Channel::Color,       Channel::LinearRgb,  Channel::Count,       Channel::Detail,
                                  Channel::EscapeAngle, Channel::Statistics, Channel::LaterSamples};
// Shading reads these, so strips and later samples keep them.
inline constexpr std::array shaded_channels{Channel::Count, Channel::Detail, Channel::Statistics};

// Whole rows of a picture, which are valid during the call that is given them. A channel that no one asked for is
// empty.
struct Rows {
  std::uint32_t height = 0;
  // The colors are sRGB as R, G, B and perhaps a straight alpha, without padding. 16-bit levels are big-endian.
  std::span<const std::uint8_t> colors;
  std::span<const std::int64_t> counts;
  std::span<const RecordDetail> details;
  std::span<const std::array<float, 4>> linear_rgb;  // The levels are premultiplied by the fourth value, the alpha.
  std::span<const std::uint32_t> escape_angles;      // The angle of the z that escaped, in 2^-32 turns.
  std::span<const float> statistics;                 // Each pixel has one value for each orbit statistic.
  // A row has, for each later sample in turn, its row of each of the shaded channels.
  std::span<const std::byte> later_samples;

  // A pixel is inside where its count has reached the limit.
  [[nodiscard]] bool is_inside(std::size_t pixel, std::uint64_t limit) const {
    return static_cast<std::uint64_t>(counts[pixel]) >= limit;
  }
  [[nodiscard]] double smooth_at(std::size_t pixel, std::uint64_t limit) const {
    return is_inside(pixel, limit) ? NAN : static_cast<double>(counts[pixel]) + details[pixel].fraction;
  }
  [[nodiscard]] std::uint32_t period_at(std::size_t pixel, std::uint64_t limit) const {
    return is_inside(pixel, limit) ? details[pixel].period : 0;
  }

  // Calls visit(channel, span) for each channel.
  template <class Visit>
  void for_each(const Visit& visit) {
    visit(Channel::Color, colors);
    visit(Channel::LinearRgb, linear_rgb);
    visit(Channel::Count, counts);
    visit(Channel::Detail, details);
    visit(Channel::EscapeAngle, escape_angles);
    visit(Channel::Statistics, statistics);
    visit(Channel::LaterSamples, later_samples);
  }
};

template <class Value>
class PerChannel {
 public:
  constexpr Value& operator[](Channel channel) { return values_.at(static_cast<std::size_t>(channel)); }
  constexpr const Value& operator[](Channel channel) const { return values_.at(static_cast<std::size_t>(channel)); }
  friend bool operator==(const PerChannel&, const PerChannel&) = default;

 private:
  std::array<Value, all_channels.size()> values_{};
};

// A set of channels.
struct Channels : PerChannel<bool> {
  constexpr Channels(std::initializer_list<Channel> channels = {}) {
    for (const Channel channel : channels) (*this)[channel] = true;
  }
  [[nodiscard]] bool needs_shading() const { return (*this)[Channel::Color] || (*this)[Channel::LinearRgb]; }
};

// The channels that any of these outputs asks for.
template <class Outputs>
Channels channels_of(const Outputs& outputs) {
  Channels all;
  for (const auto* output : outputs) {
    for (const Channel channel : all_channels) all[channel] = all[channel] || output->channels()[channel];
  }
  return all;
}

// The channels that iteration must give, so that a film gets these.
inline Channels record_channels(Channels channels) {
  channels[Channel::Statistics] = channels[Channel::Statistics] || channels.needs_shading();
  channels[Channel::Detail] = channels[Channel::Detail] || channels[Channel::Statistics];
  channels[Channel::Count] = true;
  channels[Channel::Color] = channels[Channel::LinearRgb] = channels[Channel::LaterSamples] = false;
  return channels;
}

constexpr Channels only_colors{Channel::Color};
constexpr Channels only_counts{Channel::Count};
constexpr Channels all_numbers{Channel::Count, Channel::Detail, Channel::EscapeAngle, Channel::Statistics};
constexpr Channels whole_records{Channel::LinearRgb, Channel::Count, Channel::Detail, Channel::EscapeAngle,
                                 Channel::Statistics};

}  // namespace escapade
