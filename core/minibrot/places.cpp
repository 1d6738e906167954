#include "minibrot/places.hpp"

#include "scene/scene_file.hpp"

namespace escapade {
namespace {

constexpr std::string_view usual_point_magnification = "100";

std::string zoom_text(const Scene& scene) { return "zoom " + to_decimal(BigFloat(*scene.framing.zoom, 64), 3).text(); }

std::string pixel_text(const View& view, const BigComplex& point) {
  const PixelPlace place = place_in(view, point);
  return fmt::format("pixel {},{}", std::lround(std::max(place.column, 0.0)), std::lround(std::max(place.row, 0.0)));
}

std::vector<std::string> facts_of(const Minibrot& minibrot) {
  return {fmt::format("period  {}", minibrot.period), "nucleus " + nucleus_of(minibrot).text(),
          "size    " + size_of(minibrot).text(), fmt::format("angle   {}", degrees_of(minibrot))};
}

template <class Item>
Item picked(std::vector<Item> items, std::string_view flag, std::size_t number) {
  if (number <= items.size()) return std::move(items[number - 1]);
  throw InputError("--{} {}: the list ends at {}; use a lower number", flag, number, items.size());
}

Decimal parse_magnification(std::string_view text) {
  Decimal factor(text);
  log2_magnification_of(factor);
  return factor;
}

template <class Move>
Scene magnified(const Decimal& factor, const Move& move) {
  return with_context("--magnify " + factor.text(), [&] { return move(factor); });
}

struct PlaceSearch {
  const Scene& scene;
  const PlaceQuery& query;
  const Progress& progress;
  const ProcessorsFor& processors;
  View view = view_of(framing_with_home(scene));

  [[nodiscard]] std::vector<Minibrot> listed_minibrots(std::size_t count) const {
    return list_minibrots(formula_of(scene), view, count, query.max_period, progress, processors);
  }

  [[nodiscard]] std::vector<Candidate> minibrots(std::size_t count) const {
    std::vector<Candidate> candidates;
    for (const Minibrot& minibrot : listed_minibrots(count)) {
      const Scene moved = moved_to_minibrot(scene, minibrot, query.part);
      const std::string summary =
          fmt::format("period {}  {}  {}", minibrot.period, zoom_text(moved), pixel_text(view, minibrot.nucleus));
      candidates.push_back({moved, summary, facts_of(minibrot)});
    }
    return candidates;
  }

  [[nodiscard]] std::vector<Candidate> points(std::size_t count) const {
    const Decimal magnification = query.magnification.value_or(Decimal(usual_point_magnification));
    std::vector<Candidate> candidates;
    for (const MisiurewiczPoint& point :
         list_misiurewicz_points(formula_of(scene), view, count, log2_magnification_of(magnification), query.max_period,
                                 progress, processors)) {
      const Scene moved = magnified(
          magnification, [&](const Decimal& factor) { return moved_to_point(scene, point, factor, progress); });
      candidates.push_back({moved,
                            fmt::format("preperiod {}  period {}  {}  {}", point.preperiod, point.period,
                                        zoom_text(moved), pixel_text(view, point.c)),
                            {fmt::format("preperiod {}", point.preperiod), fmt::format("period    {}", point.period),
                             "center    " + moved.framing.center->text()}});
    }
    return candidates;
  }

  [[nodiscard]] std::vector<Candidate> stages() const {
    const Minibrot minibrot = picked(listed_minibrots(query.pick), "pick", query.pick);
    std::vector<Candidate> candidates;
    for (const auto& [order, moved] : doubling_stages(scene, minibrot)) {
      candidates.push_back(
          {moved, fmt::format("{}-fold  period {}  {}", order, minibrot.period, zoom_text(moved)), facts_of(minibrot)});
      candidates.back().facts.push_back(fmt::format("stage   {}-fold", order));
    }
    if (!candidates.empty()) return candidates;
    throw InputError(
        "no doubling stage lies between this view and its minibrot of period {}, which is too large; take a deeper "
        "one from --list with --pick",
        minibrot.period);
  }
};

}  // namespace

std::span<const Setting<PlaceQuery>> place_settings() {
  const auto text = [](std::string_view given) { return std::string(given); };
  const ValueType<std::uint64_t> number{"K", count_type(1, most_candidates).parse};
  static const std::vector<Setting<PlaceQuery>> settings{
      setting("pick", "Find", &PlaceQuery::pick, number, "Take the K-th candidate of the list (1)"),
      setting("misiurewicz", "Find", &PlaceQuery::wants_misiurewicz, ValueType<bool>{"", choice_type(switches).parse},
              "Look for the centers of spirals and branch points, in place of minibrots"),
      setting("stage", "Find", &PlaceQuery::stage, number,
              "Stop at the K-th doubled pattern on the way to the minibrot"),
      setting("part", "Find", &PlaceQuery::part, real_type("0..1", 0, 1),
              "Stop this share of the way to the minibrot, in log zoom (1)"),
      setting("max-period", "Find", &PlaceQuery::max_period, count_type(1, largest_max_period),
              fmt::format("Give up past this period ({})", usual_max_period)),
      setting("pixel", "Find", &PlaceQuery::pixel, ValueType<std::string>{"X,Y", text},
              "Do not search, but center on this column and row, from the top left"),
      setting(
          "magnify", "Find", &PlaceQuery::magnification, ValueType<Decimal>{"F", parse_magnification},
          fmt::format("Multiply the zoom by F, with --pixel (1) or --misiurewicz ({})", usual_point_magnification))};
  return settings;
}

void check_place_flags(const std::function<bool(std::string_view)>& has) {
  const auto refuse = [&](std::string_view flag, std::string_view job, std::initializer_list<std::string_view> others) {
    for (const std::string_view other : others) {
      if (has(flag) && has(other)) throw InputError("--{} does not go with --{}, which {}; drop one", other, flag, job);
    }
  };
  refuse("pixel", "does no search", {"part", "max-period", "misiurewicz", "list", "pick", "sheet", "stages", "stage"});
  refuse("misiurewicz", "finds no minibrot", {"part", "stages", "stage"});
  refuse("stage", "prints one scene at its own depth", {"part", "list", "stages", "sheet"});
  refuse("stages", "lists the depths on the way to one minibrot", {"part", "list"});
  if (!has("stages")) refuse("pick", "prints one scene", {"list", "sheet"});
  if (has("magnify") && !has("pixel") && !has("misiurewicz")) {
    throw InputError(
        "--magnify goes with --pixel or --misiurewicz; add one, or use --part to stop short of a minibrot");
  }
}

std::string Candidate::text() const {
  std::string comments;
  for (const std::string& line : facts) comments += fmt::format("# {}\n", line);
  return comments + to_toml(scene);
}

std::vector<Candidate> list_places(const Scene& scene, const PlaceQuery& query, std::size_t count,
                                   const Progress& progress, const ProcessorsFor& processors) {
  const PlaceSearch search{scene, query, progress, processors};
  std::vector<Candidate> candidates = query.wants_stages || query.stage ? search.stages()
                                      : query.wants_misiurewicz         ? search.points(count)
                                                                        : search.minibrots(count);
  for (Candidate& candidate : candidates) {
    if (query.keeps_limit) candidate.scene.iteration.max_iter = scene.iteration.max_iter;
  }
  return candidates;
}

Candidate chosen_place(const Scene& scene, const PlaceQuery& query, const Progress& progress,
                       const ProcessorsFor& processors) {
  if (!query.pixel) {
    return picked(list_places(scene, query, query.pick, progress, processors), query.stage ? "stage" : "pick",
                  query.stage.value_or(query.pick));
  }
  const PixelPlace place = with_context("--pixel " + shown(*query.pixel),
                                        [&] { return parse_pixel_place(*query.pixel, view_of(scene.framing).size); });
  return {magnified(query.magnification.value_or(Decimal("1")),
                    [&](const Decimal& factor) { return moved_to_pixel(scene, place, factor); })};
}

}  // namespace escapade
