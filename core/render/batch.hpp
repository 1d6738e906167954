// The render loop is given a batch of frames, which it takes band by band.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "scene/view.hpp"

namespace escapade {

// A picture, or one frame of a sequence. Its view has the job's center.
struct FrameParams {
  View view;
  std::uint64_t limit = 0;
  std::optional<Survey> survey;  // Shading needs it.
  double palette_offset = 0;
};

// Offsets from the center are counted in units of 2^exponent, and none is longer than `radius` of those. That is the
// largest dc for which a BLA table holds. Perturbed results differ with it by rounding.
struct OffsetBound {
  std::int64_t exponent = 0;
  double radius = 0;

  friend bool operator==(const OffsetBound&, const OffsetBound&) = default;
};

inline OffsetBound bound_of(const View& view) {
  return {view.exponent, std::exp2(view.log2_radius() - static_cast<double>(view.exponent))};
}

// A band is computed at once. It is some whole rows of one frame, or several whole frames.
struct Band {
  std::span<const FrameParams> frames;
  std::uint32_t top = 0;
  Size size;                    // This is its size within each frame.
  std::uint64_t first_row = 0;  // The rows of a batch are numbered through all its frames.

  [[nodiscard]] std::uint64_t rows() const { return frames.size() * size.height; }
  [[nodiscard]] std::uint64_t end_row() const { return first_row + rows(); }
};

// The frames of a batch have one size, and share a program and a BLA table.
struct Batch {
  Method method = Method::Direct;
  OffsetBound bound;
  std::vector<FrameParams> frames;

  [[nodiscard]] std::uint64_t rows() const { return frames.size() * frames.front().view.size.height; }
  [[nodiscard]] std::size_t first_frame_of(const Band& band) const { return band.frames.data() - frames.data(); }
  // Gives the share of the batch that is done before this sample of the band.
  [[nodiscard]] double share_before(const Band& band, std::uint32_t sample, std::uint32_t samples) const {
    return static_cast<double>(band.first_row * samples + band.rows() * sample) / static_cast<double>(rows() * samples);
  }
};

}  // namespace escapade
