#include "cli/contact_sheet.hpp"

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/output_checks.hpp"
#include "compare/sheet.hpp"

namespace escapade {
namespace {

constexpr int most_tiles_across = 4;
constexpr int tile_gap = 14;
constexpr int label_height = 36;
constexpr Ink sheet_ink{24, 25, 30};
constexpr Pen label_pen{{226, 226, 230}, 20};

// A tile sink puts a picture on the sheet.
class TileSink final : public Sink {
 public:
  TileSink(Sheet& sheet, Box box) : sheet_(sheet), box_(box) {}

  [[nodiscard]] Channels channels() const override { return only_colors; }
  void begin(const ImageHeader& /*header*/) override {}
  void write(const Rows& rows) override {
    box_.height = static_cast<int>(rows.height);
    sheet_.paste(box_, rows.colors);
    box_.top += box_.height;
  }
  void finish() override {}
  void commit() override {}

 private:
  Sheet& sheet_;
  Box box_;
};

std::unique_ptr<Sink> open_sheet(const std::string& flag, const std::string& path, Size size) {
  std::unique_ptr<Sink> sink = open_for_flag(flag, [&] { return open_sink(path, size); });
  if (sink->channels() != only_colors)
    throw InputError("--{} {}: a sheet is a picture; write a .png or a .jpg", flag, shown(path));
  return sink;
}

// Gives the usual pen, or a smaller one with which the label is no wider than its tile.
Pen pen_for(std::string_view label, int width) {
  Pen pen = label_pen;
  while (pen.height > label_pen.height / 2 && Sheet::width_of(label, pen.height) > width) --pen.height;
  return pen;
}

}  // namespace

Size usual_tile_size(Size size) {
  const auto scaled = [&](std::uint32_t side) {
    return std::max(
        1U, static_cast<std::uint32_t>(std::uint64_t{side} * usual_tile_side / std::max(size.width, size.height)));
  };
  return {scaled(size.width), scaled(size.height)};
}

Scene with_sheet_colors(Scene scene) {
  scene.look.depth = 8;
  scene.look.interior = scene.look.interior.value_or(0);
  return scene;
}

void check_sheet_path(const Arguments& arguments, const Scene& scene, const std::string& flag,
                      const std::string& path) {
  check_outputs(arguments, scene, {flag}, arguments.has(flag) ? "" : path);
  check_keeps_scenes(arguments, path);
  open_sheet(flag, path, {1, 1});
}

void draw_contact_sheet(const std::vector<Tile>& tiles, const Execution& execution, const std::string& flag,
                        const std::string& path) {
  const int across = std::min(static_cast<int>(tiles.size()), most_tiles_across);
  const auto box_of = [tile = tiles.front().job.view.size](int column, int row) {
    const auto width = static_cast<int>(tile.width);
    const auto height = static_cast<int>(tile.height);
    return Box{tile_gap + column * (width + tile_gap), tile_gap + row * (height + label_height), width, height};
  };
  const Box end = box_of(across, static_cast<int>(divide_up(tiles.size(), across)));
  const Size size{static_cast<std::uint32_t>(end.left), static_cast<std::uint32_t>(end.top)};
  const std::unique_ptr<Sink> sink = open_sheet(flag, path, size);

  Engine& engine = start_engine(execution.device);
  Sheet sheet(size, sheet_ink);
  ProgressBar bar;
  for (int k = 0; const auto& [job, label] : tiles) {
    const Box box = box_of(k % across, k / across);
    TileSink tile_sink(sheet, box);
    const auto share = [&](int done) { return done / static_cast<double>(tiles.size()); };
    engine.render(engine.prepare(job, execution), execution, std::array<Sink*, 1>{&tile_sink},
                  bar.progress().part(share(k), share(k + 1)));
    sheet.write(box.left, box.top + box.height + label_height * 2 / 5, label, pen_for(label, box.width));
    ++k;
  }
  sheet.send_to(*sink);
  sink->commit();
  if (path != "-") log_info("wrote " + path);
}

}  // namespace escapade
