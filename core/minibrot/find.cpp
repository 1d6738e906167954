#include "minibrot/find.hpp"

#include "minibrot/listing.hpp"
#include "minibrot/period_search.hpp"

namespace escapade {
namespace {

Minibrot refined(ViewOrbits& orbits, const View& view, const RoughNucleus& rough, const Progress& progress,
                 const ProcessorsFor& processors_for) {
  NearbyOrbits& nearby = orbits[rough.family];
  Family& family = nearby.family();
  const ComplexExp rough_term = nearby.leading_term(nearby.start(rough.root.offset));
  Refinement refinement(family, rough.root, progress, processors_for);
  NewtonPass last = refinement.solve(view, [&](const NewtonPass& pass) {
    return log2_least_singular_value(rough_size(pass.derivatives, rough_term, family.power()));
  });

  std::optional<CriticalOrbit> start;
  if (!family.is_multibrot()) start.emplace(family, family.dynamics_at(last.c, rough.root.point), processors_for);
  const LeadingTerm term = [&](std::complex<double> w) { return start ? start->leading_term(w) : rough_term; };
  ComponentFrame frame = frame_of(last.derivatives, term, family);
  bool lies_on_fold = false;
  if (!family.is_conformal()) {
    // A nucleus may lie on a fold, as on the Burning Ship's antenna. The side that counts is that of the set's bulk.
    const BigComplex aside = big_of(frame.size * complex_of(-0.5, 1, -48));
    const OrbitDerivatives above = refinement.pass_at(last.c + aside).derivatives;
    const OrbitDerivatives below = refinement.pass_at(last.c - aside).derivatives;
    lies_on_fold = (above.by_c() - below.by_c()).exponent > above.by_c().exponent - 8;
    frame = frame_of(above, term, family);
  }

  const Mat2& shape = frame.size.mantissa;
  const bool is_mirrored = shape.determinant() < 0;
  const double angle = std::arg(is_mirrored ? shape.anticonformal() : shape.conformal());
  return {.power = family.power(),
          .period = rough.root.type.period,
          .nucleus = std::move(last.c),
          .size = from_polar(log2_scale(frame.size), angle),
          .stretch = stretch_of(shape),
          .mirror = frame.is_symmetric ? std::nullopt : std::optional(is_mirrored),
          .is_conformal = family.is_conformal(),
          .lies_on_fold = lies_on_fold,
          .log2_linear_radius = last.log2_linear_radius,
          .log2_neighbor_distance = last.log2_neighbor_distance,
          .reach = last.reach};
}

// The copies of a minibrot under a symmetry of the set, or of a doubled pattern, have its period and nearly its gain.
bool are_alike(const RoughRoot& a, const RoughRoot& b) {
  return a.type == b.type && std::abs(log2_scale(a.derivatives.gain()) - log2_scale(b.derivatives.gain())) < 0.05;
}

// A tile is given up sooner than the view, since there are others: far past the view's lowest period, or once it has
// taken some hundreds of cells. The work does not count that a step of z^p + c takes longer at a high power.
void narrow_for_tiles(SearchBounds& bounds, const Family& family, std::uint64_t lowest_period) {
  bounds.max_period = std::min(bounds.max_period, 1000 + 32 * lowest_period);
  bounds.most_work = 400'000 / (family.is_multibrot() ? 1 + family.power() / 8 : 1);
  bounds.work_per_period = 200 * (family.is_multibrot() ? 1 : family.cost(0));
}

}  // namespace

Minibrot find_minibrot(const Formula& formula, const View& view, std::uint64_t max_period, const Progress& progress,
                       const ProcessorsFor& processors_for) {
  return std::move(list_minibrots(formula, view, 1, max_period, progress, processors_for).front());
}

std::vector<Minibrot> list_minibrots(const Formula& formula, const View& view, std::size_t count,
                                     std::uint64_t max_period, const Progress& progress,
                                     const ProcessorsFor& processors_for) {
  ViewOrbits orbits(formula, view, processors_for);
  // Along the edge of a large component, ever more cells stay undecided for ever longer.
  SearchBounds bounds{max_period, 200 * std::max<std::uint64_t>(max_period, 100'000)};
  std::vector<RoughRoot> listed;
  bounds.passes_over = [&](const RoughRoot& root) {
    return std::ranges::any_of(listed, [&](const RoughRoot& other) { return are_alike(root, other); });
  };
  const auto look = [&](const Cell& tile) -> std::optional<Sighting<RoughNucleus>> {
    try {
      const RoughNucleus rough = lowest_nucleus(orbits, tile, bounds, progress);
      if (listed.empty()) narrow_for_tiles(bounds, orbits[0].family(), rough.root.type.period);
      listed.push_back(rough.root);
      return Sighting<RoughNucleus>{rough, rough.kind == ComponentKind::Minibrot};
    } catch (const InputError&) {
      if (listed.empty()) throw;
      return std::nullopt;
    }
  };
  return list_places<RoughNucleus, Minibrot>(orbits, view, count, look, [&](const RoughNucleus& rough) {
    return refined(orbits, view, rough, progress, processors_for);
  });
}

}  // namespace escapade
