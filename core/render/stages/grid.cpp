// The grid stage says where the points of a band lie, as offsets from the view's center.
#include <cmath>

#include "base/parallel.hpp"
#include "render/stages/stages.hpp"

namespace escapade {
namespace {

double rest_after_rounding(const BigFloat& value, Precision precision) {
  const double rounded = precision == Precision::Double ? value.to_double() : static_cast<float>(value.to_double());
  BigFloat rest;
  mpfr_sub_d(rest.get(), value.get(), rounded, MPFR_RNDN);
  return rest.to_double();
}

Grid<double> grid_of(const Workspace& work, const Moment& moment, std::uint32_t first_row) {
  const View& view = moment.view;
  const double left = 0.5 - view.size.width / 2.0;
  const double top = view.size.height / 2.0 - 0.5 - first_row;
  if (work.plan.method == Method::Perturb) {
    // Perturbation takes offsets from the exact center, in the units of the bound.
    const std::int64_t exponent = work.iteration.value().bound.value().exponent;
    const double unit = std::ldexp(1, static_cast<int>(view.exponent - exponent));
    const Mat2 matrix = view.in_units_of(exponent).matrix;
    return {left, top, matrix.xx, matrix.xy, matrix.yx, matrix.yy, moment.offset[0] * unit, moment.offset[1] * unit};
  }
  const auto scaled = [&](double entry) { return std::ldexp(entry, static_cast<int>(view.exponent)); };
  Grid<double> grid{
      left, top, scaled(view.matrix.xx), scaled(view.matrix.xy), scaled(view.matrix.yx), scaled(view.matrix.yy)};
  grid.rest_x = rest_after_rounding(view.center.re, work.plan.precision);
  grid.rest_y = rest_after_rounding(view.center.im, work.plan.precision);
  return grid;
}

Constants<double> constants_at(const Workspace& work, const Moment& moment) {
  const Constants<double>& of_job = work.iteration.value().constants.value;
  if (work.plan.method == Method::Perturb) return of_job;
  const Job& job = work.job_of(moment);
  Constants<double> constants = &job == work.job ? of_job : constants_of(job, work.plan, 0).value;
  constants.center_x = moment.view.center.re.to_double();
  constants.center_y = moment.view.center.im.to_double();
  return constants;
}

// Sample 0 lies in the middle. Steps by the plastic ratio and its square cover a pixel evenly, for any number of
// samples.
Pair<double> place_of_sample(std::uint32_t sample) {
  return {std::remainder(sample * 0.7548776662466927, 1), std::remainder(sample * 0.5698402909980532, 1)};
}

Grid<double> moved_to_sample(Grid<double> grid, std::uint32_t sample) {
  const auto [u, v] = place_of_sample(sample);
  grid.rest_x += grid.xx * u + grid.xy * v;
  grid.rest_y += grid.yx * u + grid.yy * v;
  return grid;
}

Grid<double> collapsed_to(const Grid<double>& grid, Pixel pixel) {
  const double u = grid.left + pixel.column;
  const double v = grid.top - pixel.row;
  return {.rest_x = std::fma(grid.xx, u, std::fma(grid.xy, v, grid.rest_x)),
          .rest_y = std::fma(grid.yx, u, std::fma(grid.yy, v, grid.rest_y))};
}

Grid<double> coarsened(const Grid<double>& grid, double across, double down) {
  return {(grid.left + (across - 1) / 2) / across,
          (grid.top - (down - 1) / 2) / down,
          grid.xx * across,
          grid.xy * down,
          grid.yx * across,
          grid.yy * down,
          grid.rest_x,
          grid.rest_y};
}

Points points_on(Workspace& work, const std::vector<FrameGrid<double>>& frames, Access access, const BandOrder& order) {
  Points points{access, order, {frames.front().grid, work.is_double()}, {frames.front().constants, work.is_double()}};
  std::vector<FrameGrid<float>> floats;
  for (const auto& [grid, constants, limit] : frames) {
    points.limits.push_back(limit);
    floats.push_back({in_floats(grid), in_floats(constants), limit});
  }
  if (work.plan.dimensions() == 3) {
    work.is_double() ? write_buffer(work.device, work.band.frame_grids, frames)
                     : write_buffer(work.device, work.band.frame_grids, floats);
    points.frame_grids = work.band.frame_grids;
  }
  return points;
}

// Uploads the job's own points in the middle of each cell of the band. The center is 0, so they are their offsets. Any
// that is missing or not iterable becomes one that lies past every bailout.
template <class Real>
void upload_points(Workspace& work, const Band& band, Size cell, Points& points) {
  const Stopwatch copying;
  const std::span<const std::complex<double>> given = work.job->points;
  const std::span<std::byte> bytes =
      work.band.given_points.reserve(work.device, work.plan.band_pixels * sizeof(Pair<Real>));
  const std::span staged(reinterpret_cast<std::complex<Real>*>(bytes.data()), points.count());
  const std::size_t first_point = std::size_t{band.top} * band.size.width;
  const auto middle_of = [&, across = points.order.width](std::size_t slot) {
    return std::min<std::size_t>(slot / across * cell.height + cell.height / 2, band.size.height - 1) *
               band.size.width +
           std::min<std::size_t>(slot % across * cell.width + cell.width / 2, band.size.width - 1);
  };
  parallel_ranges(staged.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t slot = first; slot < end; ++slot) {
      const std::size_t index = first_point + (cell.area() == 1 ? slot : middle_of(slot));
      const bool is_given = index < given.size() && is_iterable(given[index]);
      staged[slot] = std::complex<Real>(is_given ? given[index] : std::complex(2 * farthest_coordinate));
    }
  });
  write_buffer(work.device, points.offsets, staged, Wait::ForEvent);
  work.timer.add(Stage::Grid, copying.elapsed());
}

// Lists the offsets of the band's cells, unless the kernels work them out themselves.
Points with_offsets(Workspace& work, Points points, cl::Buffer& buffer, const Band& band, Size cell = {1, 1}) {
  if (points.access == Access::Computed) return points;
  points.offsets = work.reserve(buffer, sizeof(cl_double2));
  if (work.job->points.empty()) {
    work.run(Stage::Grid, "make_grid", points.count(), points.grid, points.order.width, points.offsets);
  } else {
    (work.is_double() ? upload_points<double> : upload_points<float>)(work, band, cell, points);
  }
  return points;
}

// A kernel has yet to write their offsets.
Points listed_points(Workspace& work, const FrameParams& frame, std::uint32_t top, std::uint32_t count) {
  return {.access = Access::Packed,
          .order = order_over({count, 1}, Order::Linear, {1, 1}, 0),
          .grid = {grid_of(work, frame, top), work.is_double()},
          .constants = {constants_at(work, frame), work.is_double()},
          .offsets = work.reserve(work.band.offsets, sizeof(cl_double2)),
          .limits = {frame.limit}};
}

}  // namespace

Points make_grid(Workspace& work, const Band& band, std::uint32_t sample) {
  const Plan& plan = work.plan;
  std::vector<FrameGrid<double>> frames;
  for (const FrameParams& frame : band.frames) {
    const std::optional<Pixel> only = plan.workload.only_pixel;
    const Moment& moment = frame.moment_of(sample);
    frames.push_back({only ? collapsed_to(grid_of(work, moment, 0), *only)
                           : moved_to_sample(grid_of(work, moment, band.top), sample),
                      constants_at(work, moment), static_cast<long>(frame.limit)});
  }
  Points points = points_on(work, frames, plan.access, order_over(band.size, plan.order, plan.tile, plan.seed));
  if (const auto& survey = band.frames.front().survey; survey && frames.size() == 1) points.survey = &*survey;
  return with_offsets(work, std::move(points), work.band.offsets, band);
}

Points make_probes(Workspace& work, const Band& band, Size cell) {
  const FrameParams& frame = band.frames.front();
  const Size cells{static_cast<std::uint32_t>(divide_up(band.size.width, cell.width)),
                   static_cast<std::uint32_t>(divide_up(band.size.height, cell.height))};
  const Grid<double> grid = coarsened(grid_of(work, frame, band.top), cell.width, cell.height);
  // A program for strips can take only a list of points.
  const bool is_listed = work.plan.dimensions() == 1 || !work.job->points.empty();
  const Points points = points_on(work, {{grid, constants_at(work, frame), static_cast<long>(frame.limit)}},
                                  is_listed ? Access::Packed : Access::Computed,
                                  order_over(cells, Order::Tiled, tile_for(work.plan.lockstep), 0));
  // The sorted order takes its probes while the band's own offsets wait to be packed.
  return with_offsets(work, points, work.band.packed_offsets, band, cell);
}

Points make_samples(Workspace& work, const Band& band, const SampleList& list) {
  std::vector<Pair<float>> places;
  for (std::uint32_t sample = list.first_sample; sample < list.first_sample + list.samples; ++sample) {
    const auto [u, v] = in_floats<Pair>(place_of_sample(sample));
    places.push_back({u, v});
    if (work.job->shader.needs_neighbors) places.insert(places.end(), {{u + 1, v}, {u, v - 1}});
  }
  write_buffer(work.device, work.band.sample_places, places);
  Points points = listed_points(work, band.frames.front(), band.top, list.count * places.size());
  if (const auto& survey = band.frames.front().survey) points.survey = &*survey;
  work.run(Stage::Grid, "make_samples", points.count(), points.grid, band.size.width, list.pixels, list.first,
           list.count, work.band.sample_places, points.offsets);
  return points;
}

Points make_strip(Workspace& work, const FrameParams& frame, std::uint32_t first, std::uint32_t count) {
  RunBuffers& buffers = work.run_buffers;
  if (buffers.rays() == nullptr) {
    const std::vector<Pair<double>> rays = work.plan.workload.strip->rays();
    std::vector<Pair<float>> floats(rays.size());
    std::ranges::transform(rays, floats.begin(), in_floats<Pair>);
    buffers.levels = upload(work.device, work.plan.workload.strip->levels());
    buffers.rays = work.is_double() ? upload(work.device, rays) : upload(work.device, floats);
  }
  Points points = listed_points(work, frame, 0, count);
  work.run(Stage::Grid, "make_strip", count, first, points.grid, buffers.levels, buffers.rays, points.offsets);
  return points;
}

}  // namespace escapade
