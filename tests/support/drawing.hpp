// Renders into memory, from settings spelled as on the command line.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "render/picture.hpp"
#include "render/renderer.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"
#include "support/test_device.hpp"

namespace escapade {

// The tests share one renderer, which shows that no run leaves anything behind for the next.
inline DeviceRenderer& test_renderer() {
  static auto* references = new ReferenceCache();
  static auto* renderer = new DeviceRenderer(test_device(), *references);
  return *renderer;
}

struct Drawing {
  Size size;
  std::vector<std::int64_t> counts;
  std::vector<std::uint8_t> colors;
  std::vector<float> statistics;
  Report report;
};

class MemorySink : public Sink {
 public:
  explicit MemorySink(Drawing& drawing) : drawing_(drawing) {}
  [[nodiscard]] Channels channels() const override { return {Channel::Color, Channel::Count, Channel::Statistics}; }
  void begin(const ImageHeader& header) override { drawing_.size = header.size; }
  void write(const Rows& rows) override {
    drawing_.counts.insert(drawing_.counts.end(), rows.counts.begin(), rows.counts.end());
    drawing_.colors.insert(drawing_.colors.end(), rows.colors.begin(), rows.colors.end());
    drawing_.statistics.insert(drawing_.statistics.end(), rows.statistics.begin(), rows.statistics.end());
  }
  void finish() override {}
  void commit() override {}

 private:
  Drawing& drawing_;
};

// From words such as "zoom=4 order=morton".
struct Wish {
  Scene scene;
  Execution execution;

  explicit Wish(std::string_view words) {
    for (const std::string_view word : split(words, ' ')) {
      if (!word.empty() && !apply(word, scene_settings(), scene) && !apply(word, execution_settings(), execution)) {
        throw std::logic_error("no such setting: " + std::string(word));
      }
    }
  }

 private:
  template <class Target>
  static bool apply(std::string_view word, std::span<const Setting<Target>> settings, Target& target) {
    const std::size_t equals = word.find('=');
    const auto setting = std::ranges::find(settings, word.substr(0, equals), &Setting<Target>::name);
    if (setting != settings.end()) setting->parse(target, word.substr(equals + 1));
    return setting != settings.end();
  }
};

inline Drawing draw(const Job& job, const Execution& execution, const Progress& progress = {}) {
  Drawing drawing;
  MemorySink sink(drawing);
  drawing.report = render_picture(test_renderer(), job, execution, std::array<Sink*, 1>{&sink}, progress);
  return drawing;
}

// The scene file's text applies after the words.
inline Job job_with(const Wish& wish, std::string_view toml) {
  Scene scene = wish.scene;
  apply_toml(toml, "test.toml", {}, scene);
  return job_of(scene);
}

inline Drawing draw(std::string_view words, std::string_view toml) {
  const Wish wish(words);
  return draw(job_with(wish, toml), wish.execution);
}

inline Drawing draw(const Wish& wish) { return draw(job_of(wish.scene), wish.execution); }
inline Drawing draw(std::string_view words) { return draw(Wish(words)); }

// The escape records of a picture that fits one band.
struct HostRecords {
  std::vector<std::int64_t> counts;
  std::vector<RecordDetail> details;

  [[nodiscard]] double smooth(std::size_t pixel) const {
    return static_cast<double>(counts.at(pixel)) + details.at(pixel).fraction;
  }
};

inline HostRecords records_of(std::string_view words) {
  const Wish wish(words);
  const Job job = job_of(wish.scene);
  const Progress progress;
  std::vector<std::string> warnings;
  const Batch batch = batch_with_limit(test_renderer(), job, progress, warnings);
  test_renderer().begin(job, wish.execution, {{Channel::Count, Channel::Detail}});
  const Records records =
      test_renderer().iteration(batch, progress).records({batch.frames, 0, job.view.size}, 0, progress);
  return {records.download<std::int64_t>(test_device(), Channel::Count),
          records.download<RecordDetail>(test_device(), Channel::Detail)};
}

}  // namespace escapade
