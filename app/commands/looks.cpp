// Implements the `looks` command, which draws one view in each built-in look.
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/output_checks.hpp"
#include "compare/sheet.hpp"
#include "scene/look_settings.hpp"

namespace escapade {
namespace {

constexpr std::uint32_t usual_tile_side = 480;
constexpr std::uint32_t longest_tile_side = 2048;
constexpr int tiles_across = 4;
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

// A tile has the view's shape. The look's own flags apply to every look, but the sheet is opaque and has 8 bits.
Scene tile_scene(Scene scene, const Arguments& arguments, std::string_view look) {
  if (const Size size = view_of(framing_with_home(scene)).size; !arguments.has("size") && !arguments.has("side")) {
    const auto scaled = [&](std::uint32_t side) {
      return std::max(
          1U, static_cast<std::uint32_t>(std::uint64_t{side} * usual_tile_side / std::max(size.width, size.height)));
    };
    scene.framing.resize({scaled(size.width), scaled(size.height)});
  }
  Arguments chosen = arguments;
  chosen.flags["look"] = {std::string(look)};
  scene.look.samples.reset();
  apply_flags<Look>(chosen, look_settings(), scene.look);
  scene.look.depth = 8;
  scene.look.interior = scene.look.interior.value_or(0);
  return scene;
}

// Compiling takes longer than a tile does, so all looks get the same channels, and share one iteration program.
std::vector<Job> tile_jobs(const Scene& scene, const Arguments& arguments) {
  std::vector<Job> jobs;
  StatisticSet statistics;
  for (const EmbeddedFile& look : look_files())
    statistics.bits |= jobs.emplace_back(job_of(tile_scene(scene, arguments, look.name))).statistics.bits;
  for (Job& job : jobs) {
    job.statistics = statistics;
    job.shader.needs_derivatives = true;
    if (&job != jobs.data()) job.warnings.clear();
  }
  return jobs;
}

void run_looks(const Arguments& arguments) {
  const Scene scene = scene_from(arguments);
  const Execution execution = execution_from(arguments);
  const std::vector<Job> jobs = tile_jobs(scene, arguments);
  check_execution(jobs.front(), execution);
  const Size tile = jobs.front().view.size;
  if (std::max(tile.width, tile.height) > longest_tile_side)
    throw InputError("--size {}x{}: that is each look's size; keep its sides within {}", tile.width, tile.height,
                     longest_tile_side);
  const auto box_of = [&](int column, int row) {
    const auto width = static_cast<int>(tile.width);
    const auto height = static_cast<int>(tile.height);
    return Box{tile_gap + column * (width + tile_gap), tile_gap + row * (height + label_height), width, height};
  };
  const Box end = box_of(tiles_across, static_cast<int>(divide_up(jobs.size(), tiles_across)));
  const Size size{static_cast<std::uint32_t>(end.left), static_cast<std::uint32_t>(end.top)};
  const std::string path = arguments.last("output").value_or("looks.png");
  check_outputs(arguments, scene, {"output"}, arguments.has("output") ? "" : path);
  check_keeps_scenes(arguments, path);
  const std::unique_ptr<Sink> sink = open_for_flag("output", [&] { return open_sink(path, size); });
  if (sink->channels() != only_colors)
    throw InputError("--output {}: a sheet is a picture; write a .png or a .jpg", shown(path));

  Engine& engine = start_engine(execution.device);
  Sheet sheet(size, sheet_ink, system_font());
  ProgressBar bar;
  for (int k = 0; const Job& job : jobs) {
    const Box box = box_of(k % tiles_across, k / tiles_across);
    TileSink tile_sink(sheet, box);
    const auto share = [&](int done) { return done / static_cast<double>(jobs.size()); };
    engine.render(engine.prepare(job, execution), execution, std::array<Sink*, 1>{&tile_sink},
                  bar.progress().part(share(k), share(k + 1)));
    sheet.write(box.left, box.top + box.height + label_height * 2 / 5, look_files()[k++].name, label_pen);
  }
  sheet.send_to(*sink);
  sink->commit();
  if (path != "-") log_info("wrote " + path);
}

}  // namespace

Command looks_command() {
  std::vector<Flag> flags = drawing_flags(
      {{"output", "Output", "FILE", "A .png or a .jpg, or - for PNG on standard output (looks.png)", 'o'}});
  std::erase_if(
      flags, [](const Flag& flag) { return flag.name == "look" || flag.name == "coloring" || flag.name == "depth"; });
  return {"looks", "Draw a labelled sheet of the built-in looks", scene_operand, flags, run_looks};
}

}  // namespace escapade
