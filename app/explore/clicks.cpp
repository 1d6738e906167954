#include "explore/clicks.hpp"

#include "explore/edits.hpp"

namespace escapade {
namespace {

struct Click {
  Viewer& viewer;
  const Scene& scene;
  Scene centered;  // This is the scene with the clicked point in its middle.
  const Progress& progress;
  const Warn& warn;
};

// The body and the antenna lie within about two sizes of the nucleus.
bool reaches(const Minibrot& minibrot, const BigComplex& point) {
  return log2_length(complex_of(point - minibrot.nucleus)) < log2_length(minibrot.size) + 1.2;
}

bool is_whole_set(const Minibrot& minibrot) { return log2_length(minibrot.size) > -2; }

// The search starts close to the point and widens. A point inside the set means the minibrot that it belongs to, rather
// than a smaller one beside that.
Minibrot minibrot_near(const Click& click) {
  const Formula formula = formula_of(click.centered);
  const std::optional<Survey>& survey = click.scene.survey;
  const bool is_inside = survey && click.viewer.is_center_inside(click.centered, survey->max_iter, click.progress);
  Framing square = click.centered.framing;
  square.resize({2, 2});
  const View whole = view_of(square);
  std::optional<Minibrot> nearest;
  std::string failure = "only the whole set's own body lies there";
  for (const int narrowing : {5, 3, 1, -1}) {
    View view = whole;
    view.exponent -= narrowing;
    try {
      Minibrot minibrot = find_minibrot(formula, view, usual_max_period, click.progress);
      if (is_whole_set(minibrot)) break;
      if (!is_inside || reaches(minibrot, view.center)) return minibrot;
      if (!nearest) nearest = std::move(minibrot);
    } catch (const InputError& error) {
      failure = error.what();
    }
  }
  if (nearest) return *nearest;
  throw InputError("no minibrot was found near that point: {}", failure);
}

Scene to_minibrot(const Click& click) { return moved_to_minibrot(click.scene, minibrot_near(click), 1); }

Scene to_doubling(const Click& click) {
  const Minibrot minibrot = minibrot_near(click);
  const std::vector<DoublingStage> stages = doubling_stages(click.scene, minibrot);
  if (!stages.empty()) return stages.front().scene;
  const Scene framed = moved_to_minibrot(click.scene, minibrot, 1);
  if (view_of(framed.framing).log2_radius() > view_of(click.centered.framing).log2_radius() - 1)
    throw InputError("this minibrot has no further doubled pattern; click in the filaments around it");
  click.warn("no doubled pattern lies on the way to this minibrot; click in the filaments around it");
  return framed;
}

// From a Julia set, the way leads back to its constant.
Scene to_julia(const Click& click) {
  if (std::ranges::none_of(formula_of(click.scene).steps, [](const Tree& step) { return step.mentions(Term::C); }))
    throw InputError("this formula has no c, so its picture is a Julia set already; choose another formula");
  const std::optional<ExactComplex>& constant = click.scene.formula.julia;
  Scene scene = click.centered;
  scene.formula.julia = constant ? std::nullopt : scene.framing.center;
  scene.framing = {.center = constant, .size = scene.framing.size};
  if (constant) scene.framing.zoom = Decimal("20");
  scene.iteration.max_iter.reset();
  return scene;
}

Scene to_unskewed(const Click& click) { return unskewed(click.scene, click.progress); }

constexpr std::array<Named<Scene (*)(const Click&)>, 4> place_kinds{
    {{"minibrot", to_minibrot}, {"doubling", to_doubling}, {"julia", to_julia}, {"unskewed", to_unskewed}}};

}  // namespace

Scene scene_near(Viewer& viewer, const nlohmann::json& request, const Progress& progress, const Warn& warn) {
  const Scene scene = edited_scene(request);
  const auto go = with_context("kind", [&] { return parse_name(place_kinds, request.at("kind").get<std::string>()); });
  return go({viewer, scene, moved_to_pixel(scene, pixel_place_of(request, scene), Decimal("1")), progress, warn});
}

}  // namespace escapade
