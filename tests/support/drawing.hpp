// Renders into memory, from settings spelled as on the command line.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "render/pipeline.hpp"
#include "render/render.hpp"
#include "scene/settings.hpp"
#include "support/test_device.hpp"

namespace escapade {

struct Drawing {
  Size size;
  std::vector<std::int64_t> counts;
  std::vector<std::uint8_t> colors;
  Report report;
};

class MemorySink : public Sink {
 public:
  MemorySink(Drawing& drawing, Content content) : drawing_(drawing), content_(content) {}
  [[nodiscard]] Content content() const override { return content_; }
  void begin(const ImageHeader& header) override { drawing_.size = header.size; }
  void write(const Rows& rows) override {
    if (content_ == Content::Counts)
      drawing_.counts.insert(drawing_.counts.end(), rows.counts.begin(), rows.counts.end());
    if (content_ == Content::Colors)
      drawing_.colors.insert(drawing_.colors.end(), rows.colors.begin(), rows.colors.end());
  }
  void finish() override {}
  void commit() override {}

 private:
  Drawing& drawing_;
  Content content_;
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

inline Drawing draw(const Wish& wish) {
  Drawing drawing;
  MemorySink counts(drawing, Content::Counts);
  MemorySink colors(drawing, Content::Colors);
  const std::array<Sink*, 2> sinks{&counts, &colors};
  drawing.report = render(test_device(), job_of(wish.scene), wish.execution, sinks);
  return drawing;
}

inline Drawing draw(std::string_view words) { return draw(Wish(words)); }

// The escape records of a picture that fits one band.
struct Records {
  std::vector<std::int64_t> counts;
  std::vector<RecordDetail> details;

  [[nodiscard]] double smooth(std::size_t pixel) const {
    return static_cast<double>(counts.at(pixel)) + details.at(pixel).fraction;
  }
};

inline Records records_of(std::string_view words) {
  const Wish wish(words);
  const Job job = with_limit(test_device(), job_of(wish.scene));
  const Plan plan = make_plan(job, wish.execution, test_device().info());
  Pipeline pipeline(test_device(), job, plan);
  const Escapes escapes = pipeline.compute(std::array{Subject{job.view, job.limit()}}, {0, job.view.size});
  Records records{std::vector<std::int64_t>(escapes.count), std::vector<RecordDetail>(escapes.count)};
  test_device().queue().enqueueReadBuffer(escapes.counts, CL_TRUE, 0, escapes.count * sizeof(std::int64_t),
                                          records.counts.data());
  test_device().queue().enqueueReadBuffer(escapes.details, CL_TRUE, 0, escapes.count * sizeof(RecordDetail),
                                          records.details.data());
  return records;
}

}  // namespace escapade
