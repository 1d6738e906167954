// Implements the `find` command, which lists the places in a view, and moves a scene to one of them or to a pixel.
#include "cli/console.hpp"
#include "cli/contact_sheet.hpp"
#include "cli/options.hpp"
#include "minibrot/places.hpp"

namespace escapade {
namespace {

constexpr std::string_view default_list = "12";

void print_places(const Arguments& arguments, const std::vector<Candidate>& candidates) {
  std::vector<Tile> tiles;
  for (std::size_t number = 1; const Candidate& candidate : candidates) {
    const std::string line = fmt::format("{}  {}", number++, candidate.summary);
    print_data(line + "\n");
    if (!arguments.has("sheet")) continue;
    Scene scene = with_sheet_colors(candidate.scene);
    if (const Size size = view_of(scene.framing).size; std::max(size.width, size.height) > usual_tile_side)
      scene.framing.resize(usual_tile_size(size));
    tiles.push_back({job_of(scene), line.substr(0, line.find("  pixel"))});
  }
  if (!tiles.empty()) draw_contact_sheet(tiles, execution_from(arguments), "sheet", *arguments.last("sheet"));
}

void run_find(const Arguments& arguments) {
  check_place_flags([&](std::string_view flag) { return arguments.has(flag); });
  if (arguments.last("sheet") == "-") throw InputError("--sheet -: the list takes standard output; name a file");
  PlaceQuery query{.wants_stages = arguments.has("stages"), .keeps_limit = arguments.has("max-iter")};
  apply_flags(arguments, place_settings(), query);
  const std::size_t count = parse_flag(arguments, "list", default_list, parse_count, 1, most_candidates);
  const Scene scene = scene_from(arguments);
  // The starting view gets the same errors and warnings as in a render.
  for (const std::string& warning : job_of(scene).warnings) log_warning(warning);
  if (arguments.has("sheet")) check_sheet_path(arguments, scene, "sheet", *arguments.last("sheet"));
  const auto processors = [execution = execution_from(arguments)](mpfr_prec_t bits) {
    return start_engine(execution.device).processors(execution.reference_place, bits);
  };

  if (!arguments.has("list") && !arguments.has("sheet") && !query.wants_stages) {
    const Candidate place = chosen_place(scene, query, ProgressBar().progress(), processors);
    std::ranges::for_each(place.facts, log_info);
    return print_data(place.text());
  }
  const std::vector<Candidate> candidates = list_places(scene, query, count, ProgressBar().progress(), processors);
  if (!query.wants_stages && candidates.size() < count)
    log_info(fmt::format("the list ends at {}; zoom in for more", candidates.size()));
  print_places(arguments, candidates);
}

}  // namespace

Command find_command() {
  std::vector<Flag> flags{
      {"list", "Find", "N", "Print N candidates, a line each, in place of a scene"},
      {"stages", "Find", "", "List the doubled patterns on the way to the minibrot"},
      {"sheet", "Find", "FILE",
       fmt::format("Also draw the list as numbered thumbnails, in a .png or a .jpg; implies --list {}", default_list)}};
  add_flags(flags, place_settings());
  add_flags(flags, scene_settings());
  add_flags(flags, execution_settings().first(2));
  flags.push_back({"quiet", "Output", "", "Print only the scene or the list, warnings and errors", 'q'});
  return {"find", "List a view's minibrots, spirals or doubled patterns, or print a scene that frames one",
          scene_operand, flags, run_find};
}

}  // namespace escapade
