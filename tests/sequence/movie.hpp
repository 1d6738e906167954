// Renders sequences into memory.
#pragma once

#include <cmath>
#include <numeric>

#include "sequence/run.hpp"
#include "support/drawing.hpp"

namespace escapade {

struct KeptFrame : Drawing {
  std::string scene;
};

class MemoryOutput : public FrameOutput {
 public:
  explicit MemoryOutput(Channels channels, unsigned yuv_bits = 0) : channels_(channels), yuv_bits_(yuv_bits) {}
  [[nodiscard]] unsigned yuv_bits() const override { return yuv_bits_; }
  [[nodiscard]] Channels channels() const override { return channels_; }
  [[nodiscard]] bool in_order() const override { return true; }
  void write(const Frame& frame) override {
    if (frames.size() == fails_at) throw RunError("the output is full");
    const Rows& rows = frame.rows;
    frames.push_back(
        {{frame.header.size, {rows.counts.begin(), rows.counts.end()}, {rows.colors.begin(), rows.colors.end()}},
         frame.header.scene});
  }
  void finish() override {}

  std::vector<KeptFrame> frames;
  std::size_t fails_at = SIZE_MAX;

 private:
  Channels channels_;
  unsigned yuv_bits_;
};

inline FrameSelection all_of(const Sequence& sequence) {
  FrameSelection selection{.range = {0, sequence.path().frames()}, .reports_frames = true};
  selection.missing.resize(sequence.path().frames());
  std::iota(selection.missing.begin(), selection.missing.end(), 0);
  return selection;
}

struct Movie {
  std::vector<KeptFrame> frames;
  SequenceReport report;
};

inline Movie film(const Sequence& sequence, std::string_view execution = "", std::optional<std::uint32_t> batch = {}) {
  MemoryOutput colors(only_colors);
  MemoryOutput counts(sequence.reuses() ? only_colors : only_counts);
  FrameSelection selection = all_of(sequence);
  selection.batch = batch;
  const std::array<FrameOutput*, 2> outputs{&colors, &counts};
  SequenceReport report =
      render_sequence(std::array{&test_renderer()}, sequence, Wish(execution).execution, selection, outputs);
  return {std::move(colors.frames), std::move(report)};
}

inline double psnr(const Drawing& picture, const Drawing& truth) {
  double squares = 1;
  for (std::size_t i = 0; i < truth.colors.size(); ++i) squares += std::pow(picture.colors.at(i) - truth.colors[i], 2);
  return 10 * std::log10(255.0 * 255 * static_cast<double>(truth.colors.size()) / squares);
}

inline std::vector<Key> keys_of(const std::vector<std::string>& scenes, std::string_view common = "") {
  std::vector<Key> keys;
  keys.reserve(scenes.size());
  for (const std::string& words : scenes)
    keys.push_back({Wish(fmt::format("{} {}", common, words)).scene, fmt::format("key{}", keys.size())});
  return keys;
}

}  // namespace escapade
