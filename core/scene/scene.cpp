#include "scene/scene.hpp"

#include "formula/traits.hpp"
#include "scene/view.hpp"

namespace escapade {

void choose_formula(Scene& scene, FormulaChoice formula) {
  if (const StoppingRule rule = usual_rule_of(formula.text); rule != usual_rule_of(scene.formula.text)) {
    scene.iteration.bailout = rule.bailout;
    scene.iteration.converge = rule.converge > 0 ? std::optional(rule.converge) : std::nullopt;
    // A stored scene spells out the look that was usual for its own formula.
    const bool had_roots = scene.look.coloring == Coloring::Roots;
    if (had_roots || scene.look.coloring == Coloring::Smooth) scene.look.coloring.reset();
    if (scene.look.palette.name == (had_roots ? palette_for_roots() : default_palette()).name)
      scene.look.palette = default_palette();
  }
  scene.formula = std::move(formula);
}

Formula formula_of(const Scene& scene) {
  // A critical point must be placed more finely than the pixels are.
  const Framing& framing = scene.framing;
  const double depth = scene.formula.start && (framing.zoom || framing.extent) ? -view_of(framing).log2_spacing() : 0;
  Formula formula = make_formula(scene.formula, 256 + std::llround(std::max(depth, 0.0)));
  return scene.iteration.converge ? converging(std::move(formula), *scene.iteration.converge) : formula;
}

Scene with_usual_look(Scene scene) {
  Look& look = scene.look;
  if (!look.coloring && scene.iteration.converge && !traits_of(formula_of(scene)).infinity_attracts())
    look.coloring = Coloring::Roots;
  if (look.coloring == Coloring::Roots && !look.palette.is_chosen) look.palette = palette_for_roots();
  return scene;
}

}  // namespace escapade
