// The `find` command.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "minibrot/multibrot.hpp"
#include "minibrot/reframe.hpp"
#include "render/job.hpp"
#include "scene/toml.hpp"

namespace escapade {
namespace {

constexpr std::uint64_t default_max_period = 1'000'000;
// The center's orbit takes 24 bytes a step.
constexpr std::uint64_t largest_max_period = 100'000'000;

void check_find_flags(const Arguments& arguments) {
  if (!arguments.has("pixel")) {
    if (!arguments.has("magnify")) return;
    throw InputError("--magnify goes with --pixel; add that, or use --part to stop short of a minibrot");
  }
  for (const char* flag : {"part", "max-period"}) {
    if (arguments.has(flag)) throw InputError("--{} belongs to the search, and --pixel does none; drop one", flag);
  }
}

unsigned searchable_power(const Job& job) {
  const Formula& formula = job.formula;
  std::string obstacle = fmt::format("the formula is {}", shown(job.scene.formula.text));
  if (formula.julia) {
    obstacle = "a Julia set has none";
  } else if (formula.steps.size() > 1) {
    obstacle = fmt::format("the formula is a hybrid of {} steps", formula.steps.size());
  } else if (const std::optional<unsigned> power = multibrot_power(formula.steps[0])) {
    return *power;
  }
  throw InputError("find looks for the minibrots of z^p + c, and {}; use --pixel X,Y to move about in this picture",
                   obstacle);
}

Minibrot minibrot_in(const Job& job, std::uint64_t max_period) {
  const unsigned power = searchable_power(job);
  ProgressBar bar;
  const Sighting sighting =
      lowest_period_in(job.view, power, max_period, [&](double share) { bar.show("periods", share); });
  return locate_minibrot(job.view, power, sighting, [&](int pass, double share) {
    bar.show(fmt::format("period {}, pass {}", sighting.period, pass), share);
  });
}

// A method that suits the old depth may not reach the new one.
std::string moved_scene(Scene scene, const Framing& framing) {
  scene.framing = framing;
  scene.survey.reset();
  if (scene.iteration.method == Method::Direct) scene.iteration.method.reset();
  return to_toml(scene);
}

void print_minibrot(const Arguments& arguments, const Job& job) {
  const double part = parse_flag("part", arguments.last("part").value_or("1"),
                                 [](std::string_view text) { return parse_real(text, 0, 1); });
  const std::uint64_t max_period =
      parse_flag("max-period", arguments.last("max-period").value_or(std::to_string(default_max_period)),
                 [](std::string_view text) { return parse_count(text, 1, largest_max_period); });
  const Minibrot minibrot = minibrot_in(job, max_period);

  std::string comments;
  for (const std::string& line : {fmt::format("period  {}", minibrot.period), "nucleus " + nucleus_of(minibrot).text(),
                                  "size    " + decimal_from_log2(log2_length(minibrot.size), 6).text(),
                                  fmt::format("angle   {}", degrees_of(minibrot))}) {
    log_info(line);
    comments += fmt::format("# {}\n", line);
  }
  Scene scene = job.scene;
  if (!arguments.has("max-iter")) scene.iteration.max_iter = step_limit_for(minibrot);
  print_data(comments + moved_scene(scene, framing_of(minibrot, scene.framing, part)));
}

void print_recentered(const Arguments& arguments, const Job& job) {
  const Size size = job.view.size;
  const auto [column, row] = parse_flag("pixel", *arguments.last("pixel"), [&](std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ',');
    if (parts.size() != 2) throw InputError("give the column and the row from the top left, as 960,540");
    const std::pair place(Decimal(parts[0]).to_double(), Decimal(parts[1]).to_double());
    if (std::min(place.first, place.second) < -0.5 || place.first > size.width || place.second > size.height) {
      throw InputError("that is outside the picture; choose a pixel from 0,0 to {},{}", size.width - 1,
                       size.height - 1);
    }
    return place;
  });
  const Framing framing = parse_flag("magnify", arguments.last("magnify").value_or("1"), [&](std::string_view text) {
    const Decimal factor(text);
    if (factor.sign() <= 0) throw InputError("use a factor above 0; 10 zooms in, and 0.1 out");
    Framing moved = centered_on_pixel(job.scene.framing, column, row, factor);
    if (moved.zoom->to_double() < 1e-9) throw InputError("the zoom would fall below 1e-9; use a larger factor");
    return moved;
  });
  print_data(moved_scene(job.scene, framing));
}

void run_find(const Arguments& arguments) {
  set_verbosity(arguments);
  check_find_flags(arguments);
  const Job job = job_of(scene_from(arguments));
  for (const std::string& warning : job.warnings) log_warning(warning);
  if (arguments.has("pixel")) return print_recentered(arguments, job);
  print_minibrot(arguments, job);
}

}  // namespace

Command find_command() {
  std::vector<Flag> flags{
      {"part", "Find", "0..1", "Stop this share of the way to the minibrot; 0.5 and 0.75 show doubled patterns (1)"},
      {"max-period", "Find", "N", fmt::format("Give up past this period ({})", default_max_period)},
      {"pixel", "Find", "X,Y", "Do not search, but center on this column and row, from the top left"},
      {"magnify", "Find", "F", "With --pixel, multiply the zoom by F (1)"}};
  for (Flag& flag : scene_flags()) flags.push_back(std::move(flag));
  flags.push_back({"quiet", "Output", "", "Print only the scene, warnings and errors", 'q'});
  return {"find",        "Print a scene that frames the view's lowest-period minibrot, or one of its pixels",
          scene_operand, scene_operand_help,
          flags,         run_find};
}

}  // namespace escapade
