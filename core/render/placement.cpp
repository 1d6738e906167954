#include "render/placement.hpp"

#include <cmath>

#include "render/program.hpp"

namespace escapade {
namespace {

double rest_after_rounding(const BigFloat& value) {
  BigFloat rest;
  mpfr_sub_d(rest.get(), value.get(), value.to_double(), MPFR_RNDN);
  return rest.to_double();
}

// `Grid` in kernels/grid.cl.
Reals grid_of(const View& view, Band band) {
  const auto scaled = [&](double entry) { return std::ldexp(entry, static_cast<int>(view.exponent)); };
  const Matrix& matrix = view.matrix;
  return {
      true,
      {0.5 - view.size.width / 2.0, view.size.height / 2.0 - 0.5 - band.top, scaled(matrix.xx), scaled(matrix.xy),
       scaled(matrix.yx), scaled(matrix.yy), rest_after_rounding(view.center.re), rest_after_rounding(view.center.im)}};
}

}  // namespace

Placement::Placement(Device& device, const Plan& plan, Timeline& timeline)
    : device_(device), plan_(plan), timeline_(timeline) {
  if (plan.access == Access::Computed) return;
  const Stopwatch compiling;
  program_ = device.program(ordering_program());
  timeline.add(Stage::Compile, compiling.elapsed());
  offsets_ = device.allocate(plan.band_pixels * sizeof(cl_double2));
  permutation_ = device.allocate(plan.band_pixels * sizeof(cl_uint));
  if (plan.access != Access::Packed) return;
  packed_offsets_ = device.allocate(plan.band_pixels * sizeof(cl_double2));
  unpacked_ = allocate_escapes(device, plan.band_pixels);
}

template <class... Arguments>
void Placement::run(Stage stage, const char* kernel, std::uint32_t count, const Arguments&... arguments) {
  cl::Kernel named(program_, kernel);
  timeline_.record(stage, launch(device_.queue(), named, {count, plan_.stage_group}, count, arguments...));
}

Points Placement::permute(const View& view, Band band) {
  const auto count = static_cast<std::uint32_t>(band.size.area());
  const BandOrder order = order_over(band.size, plan_.order, plan_.tile, plan_.seed);
  const Reals grid = grid_of(view, band);
  if (plan_.access != Access::Computed) {
    run(Stage::Grid, "make_grid", count, grid, band.size.width, offsets_);
    run(Stage::Permute, "make_permutation", count, order, permutation_);
  }
  const bool packed = plan_.access == Access::Packed;
  if (packed) run(Stage::Permute, "permute", count, permutation_, offsets_, packed_offsets_);
  return {count, {plan_.access, order, grid, permutation_, packed ? packed_offsets_ : offsets_}};
}

Escapes Placement::unpermute(const Escapes& escapes) {
  if (plan_.access != Access::Packed) return escapes;
  run(Stage::Unpermute, "unpermute", escapes.count, permutation_, escapes.counts, escapes.details, unpacked_.counts,
      unpacked_.details);
  return {escapes.count, unpacked_.counts, unpacked_.details};
}

}  // namespace escapade
