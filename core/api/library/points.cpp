#include "api/library/points.hpp"

#include "base/parallel.hpp"

namespace escapade {
namespace {

constexpr std::uint64_t usual_point_limit = 1000;
// While a band of so many points is iterated, the one before is downloaded.
constexpr std::uint64_t point_band_pixels = 1U << 22;

// The last row may have been filled up, and those counts are dropped.
class CountSink final : public Sink {
 public:
  CountSink(std::span<const std::complex<double>> points, std::span<std::int64_t> counts, bool checks_points)
      : points_(points), counts_(counts), checks_points_(checks_points) {}

  [[nodiscard]] Channels channels() const override { return only_counts; }
  void begin(const ImageHeader& /*header*/) override {}
  void write(const Rows& rows) override {
    const std::size_t count = std::min(rows.counts.size(), counts_.size() - done_);
    parallel_ranges(count, [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i)
        counts_[done_ + i] = checks_points_ && !is_iterable(points_[done_ + i]) ? 0 : rows.counts[i];
    });
    done_ += count;
  }
  void finish() override {}
  void commit() override {}

 private:
  std::span<const std::complex<double>> points_;
  std::span<std::int64_t> counts_;
  bool checks_points_;
  std::size_t done_ = 0;
};

}  // namespace

Report iterate_points(Engine& engine, Scene scene, Execution execution, std::span<const std::complex<double>> points,
                      std::size_t row_length, std::span<std::int64_t> counts, const Progress& progress) {
  constexpr std::size_t list_width = 4096;
  if (counts.size() != points.size() || (row_length > 0 && points.size() % row_length != 0))
    throw InputError("{} points do not fit {} counts in rows of {}; give whole rows, and a count for each point",
                     points.size(), counts.size(), row_length);
  if (execution.access == Access::Computed)
    throw InputError("access = computed: given points must be read from memory; use packed or indirect");
  if (execution.order == Order::Given && execution.permutation->size() != points.size()) {
    throw InputError("order = {}: it has {} entries for {} points; give one for each", shown(execution.order_file),
                     execution.permutation->size(), points.size());
  }
  const bool has_rows = row_length > 0 && row_length < points.size() && row_length <= longest_side;
  const std::size_t width =
      std::max<std::size_t>(1, has_rows                          ? row_length
                               : execution.order == Order::Given ? points.size()
                                                                 : std::min(points.size(), list_width));
  // The neighbors in a list lie beside each other, and not in tiles.
  if (execution.order == Order::Auto && (!has_rows || width < 8)) execution.order = Order::Linear;
  if (execution.access == Access::Auto) execution.access = Access::Indirect;
  execution.band_pixels = execution.band_pixels.value_or(point_band_pixels);

  scene.framing = {.center = ExactComplex(), .zoom = Decimal("1"), .size = Size{1, 1}};
  scene.look = {};
  scene.survey.reset();
  scene.iteration.method = Method::Direct;
  scene.iteration.max_iter = scene.iteration.max_iter.value_or(usual_point_limit);
  Job job = engine.prepare(job_of(scene), execution);
  job.view.size = {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(divide_up(points.size(), width))};
  job.points = points;
  if (points.empty()) return {.device = engine.renderer().device().info().name, .max_iter = *scene.iteration.max_iter};
  // An orbit that starts at its point has the count 0 wherever the point is not iterable.
  CountSink sink(points, counts, job.formula.start.has_value());
  return engine.render(job, execution, std::array<Sink*, 1>{&sink}, progress);
}

}  // namespace escapade
