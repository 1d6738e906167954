// A scene, checked and worked out as far as that goes without a device.
#pragma once

#include <memory>

#include "device/discovery.hpp"
#include "formula/formula.hpp"
#include "formula/perturbation.hpp"
#include "formula/traits.hpp"
#include "reference/cache.hpp"
#include "scene/scene.hpp"
#include "scene/view.hpp"

namespace escapade {

struct Job {
  Scene scene;  // With the framing filled in.
  View view;
  Formula formula;
  FormulaTraits traits;
  // These two are there when the method is perturbation. The reference is not begun until it is started or waited for.
  std::optional<Perturbation> perturbation;
  std::shared_ptr<ReferenceTask> reference;
  std::vector<std::string> warnings;
  bool records_distances = false;  // For an output that keeps them, whatever the look.

  // The most steps a pixel takes. With --max-iter auto it is known only after the survey.
  [[nodiscard]] std::uint64_t limit() const {
    return scene.iteration.max_iter ? *scene.iteration.max_iter : scene.survey.value().max_iter;
  }
  [[nodiscard]] Precision precision() const { return scene.iteration.precision.value_or(Precision::Double); }
  [[nodiscard]] Method method() const { return perturbation ? Method::Perturb : Method::Direct; }
  // Whether orbits carry the derivative of z.
  [[nodiscard]] bool needs_derivatives() const {
    return records_distances || scene.look.coloring == Coloring::Distance || scene.look.relief > 0;
  }
};

// The scene's framing, with the formula's own center and zoom where it gives none.
Framing framing_of(const Scene& scene);

// Throws InputError for a scene that cannot be drawn.
Job job_of(const Scene& scene);

// Makes perturbation the problem's method.
void add_reference(Job& job);

// Of the devices that match the choice, the fastest that can draw the problem, if any can.
const FoundDevice& device_for(const DeviceList& list, std::string_view choice, const Job& job);

// The same problem, in single precision if the device has no other. Throws InputError if the scene needs double.
Job fitted_to(const DeviceInfo& device, const Job& job);

}  // namespace escapade
