// Implements the `looks` command, which draws one view in each built-in look.
#include "cli/contact_sheet.hpp"
#include "cli/options.hpp"
#include "scene/look_settings.hpp"

namespace escapade {
namespace {

constexpr std::uint32_t longest_tile_side = 2048;

// A tile has the view's shape. The look's own flags apply to every look.
Scene tile_scene(Scene scene, const Arguments& arguments, std::string_view look) {
  if (!arguments.has("size") && !arguments.has("side"))
    scene.framing.resize(usual_tile_size(view_of(framing_with_home(scene)).size));
  Arguments chosen = arguments;
  chosen.flags["look"] = {std::string(look)};
  scene.look.samples.reset();
  apply_flags<Look>(chosen, look_settings(), scene.look);
  return with_sheet_colors(std::move(scene));
}

// Compiling takes longer than a tile does, so all looks get the same channels, and share one iteration program.
std::vector<Tile> look_tiles(const Scene& scene, const Arguments& arguments) {
  std::vector<Tile> tiles;
  StatisticSet statistics;
  for (const EmbeddedFile& look : look_files()) {
    tiles.push_back({job_of(tile_scene(scene, arguments, look.name)), std::string(look.name)});
    statistics.bits |= tiles.back().job.statistics.bits;
  }
  for (Tile& tile : tiles) {
    tile.job.statistics = statistics;
    tile.job.shader.needs_derivatives = true;
    if (&tile != tiles.data()) tile.job.warnings.clear();
  }
  return tiles;
}

void run_looks(const Arguments& arguments) {
  const Scene scene = scene_from(arguments);
  const Execution execution = execution_from(arguments);
  const std::vector<Tile> tiles = look_tiles(scene, arguments);
  check_execution(tiles.front().job, execution);
  const Size tile = tiles.front().job.view.size;
  if (std::max(tile.width, tile.height) > longest_tile_side)
    throw InputError("--size {}x{}: that is each look's size; keep its sides within {}", tile.width, tile.height,
                     longest_tile_side);
  const std::string path = arguments.last("output").value_or("looks.png");
  check_sheet_path(arguments, scene, "output", path);
  draw_contact_sheet(tiles, execution, "output", path);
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
