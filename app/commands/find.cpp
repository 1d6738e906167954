// Implements the `find` command, which moves a scene to a minibrot or to a pixel.
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "minibrot/reframe.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

constexpr std::string_view default_max_period = "1000000";

void check_find_flags(const Arguments& arguments) {
  if (!arguments.has("pixel")) {
    if (!arguments.has("magnify")) return;
    throw InputError("--magnify goes with --pixel; add that, or use --part to stop short of a minibrot");
  }
  for (const char* flag : {"part", "max-period"}) {
    if (arguments.has(flag)) throw InputError("--{} belongs to the search, and --pixel does none; drop one", flag);
  }
}

void print_minibrot(const Arguments& arguments, const Scene& scene, const View& view) {
  const double part = parse_flag(arguments, "part", "1", parse_real, 0, 1);
  const std::uint64_t max_period =
      parse_flag(arguments, "max-period", default_max_period, parse_count, 1, largest_max_period);
  const Execution execution = execution_from(arguments);
  const auto processors = [&](mpfr_prec_t bits) {
    return start_engine(execution.device).processors(execution.reference_place, bits);
  };
  const Minibrot minibrot = find_minibrot(formula_of(scene), view, max_period, ProgressBar().progress(), processors);

  std::string comments;
  for (const std::string& line :
       {fmt::format("period  {}", minibrot.period), "nucleus " + nucleus_of(minibrot).text(),
        "size    " + size_of(minibrot).text(), fmt::format("angle   {}", degrees_of(minibrot))}) {
    log_info(line);
    comments += fmt::format("# {}\n", line);
  }
  Scene moved = moved_to_minibrot(scene, minibrot, part);
  if (arguments.has("max-iter")) moved.iteration.max_iter = scene.iteration.max_iter;
  print_data(comments + to_toml(moved));
}

void print_recentered(const Arguments& arguments, const Scene& scene, const View& view) {
  const PixelPlace place = parse_flag(arguments, "pixel", "", parse_pixel_place, view.size);
  const auto move = [&](std::string_view factor) { return moved_to_pixel(scene, place, Decimal(factor)); };
  print_data(to_toml(parse_flag(arguments, "magnify", "1", move)));
}

void run_find(const Arguments& arguments) {
  check_find_flags(arguments);
  const Scene scene = scene_from(arguments);
  // The starting view gets the same errors and warnings as in a render.
  for (const std::string& warning : job_of(scene).warnings) log_warning(warning);
  const View view = view_of(framing_with_home(scene));
  if (arguments.has("pixel")) return print_recentered(arguments, scene, view);
  print_minibrot(arguments, scene, view);
}

}  // namespace

Command find_command() {
  std::vector<Flag> flags{
      {"part", "Find", "0..1", "Stop this share of the way to the minibrot; 0.5 and 0.75 show doubled patterns (1)"},
      {"max-period", "Find", "N", fmt::format("Give up past this period ({})", default_max_period)},
      {"pixel", "Find", "X,Y", "Do not search, but center on this column and row, from the top left"},
      {"magnify", "Find", "F", "With --pixel, multiply the zoom by F (1)"}};
  add_flags(flags, scene_settings());
  add_flags(flags, execution_settings().first(2));
  flags.push_back({"quiet", "Output", "", "Print only the scene, warnings and errors", 'q'});
  return {"find", "Print a scene that frames the view's lowest-period minibrot, or one of its pixels", scene_operand,
          flags, run_find};
}

}  // namespace escapade
