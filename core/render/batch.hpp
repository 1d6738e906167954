// The render loop is given a batch of frames, which it takes band by band.
#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "scene/view.hpp"

namespace escapade {

struct Job;

// A moment is what a frame shows at one time.
struct Moment {
  View view;
  // The view's center lies so far from that of the job, in the view's units. Only perturbation reads this.
  std::array<double, 2> offset{};
  // A moment may have a job other than the renderer's, if the two share their programs and any tables.
  std::shared_ptr<const Job> job;
};

// A picture, or one frame of a sequence.
struct FrameParams : Moment {
  std::uint64_t limit = 0;
  std::optional<Survey> survey;  // Shading needs it.
  double palette_offset = 0;
  std::vector<Moment> other_moments;  // Under motion blur, samples take the frame's own moment and these in turn.

  [[nodiscard]] const Moment& moment_of(std::uint32_t sample) const {
    const std::size_t number = sample % (other_moments.size() + 1);
    return number == 0 ? *this : other_moments[number - 1];
  }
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
