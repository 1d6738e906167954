#include "render/stages/permute.hpp"

#include <bit>
#include <cstring>

#include "render/stages/program.hpp"

namespace escapade {
namespace {

// A probe that lasts this long marks its tile as dear, and following it further would cost more than it tells.
constexpr std::uint64_t most_probe_steps = 2047;
constexpr std::uint64_t most_deep_key = 65535;

cl::Buffer upload_rays(const Device& device, const StripShape& shape, Precision precision) {
  const std::vector<std::array<double, 2>> rays = shape.rays();
  if (precision == Precision::Double) return upload(device.context(), rays);
  std::vector<float> floats;
  for (const auto& ray : rays) floats.insert(floats.end(), ray.begin(), ray.end());
  return upload(device.context(), floats);
}

template <class Real>
std::vector<std::uint64_t> words_of(std::span<const Layer> layers, const Plan& plan) {
  std::vector<std::uint64_t> words;
  for (const Layer& layer : layers) {
    const std::vector<double> values = layer.grid.reals(plan).values;
    const std::vector<Real> reals(values.begin(), values.end());
    const std::size_t length = std::span(reals).size_bytes() / sizeof words[0];
    words.resize(words.size() + length);
    std::memcpy(&words[words.size() - length], reals.data(), length * sizeof words[0]);
    words.push_back(layer.limit);
  }
  return words;
}

}  // namespace

Placement::Placement(Device& device, const Plan& plan, StageTimer& timer, Iterator& iterator)
    : device_(device), plan_(plan), timer_(timer), iterator_(iterator) {
  const bool has_grid = plan.access != Access::Computed;
  const Stopwatch compiling;
  if (has_grid || plan.order == Order::Sorted) program_ = device.program(ordering_program(plan.precision));
  if (plan.order == Order::Sorted) {
    scan_.emplace(device);
    sort_.emplace(device);
  }
  timer.add(Stage::Compile, compiling.elapsed());

  if (plan.dimensions() == 3) layers_ = device.allocate(plan.load.frames * sizeof(Layer));
  if (has_grid) offsets_ = device.allocate(plan.band_pixels * sizeof(cl_double2));
  if (plan.load.strip) {
    levels_ = upload(device.context(), plan.load.strip->levels());
    rays_ = upload_rays(device, *plan.load.strip, plan.precision);
    return;
  }
  if (has_grid || plan.order >= Order::Sorted) permutation_ = device.allocate(plan.band_pixels * sizeof(cl_uint));
  if (plan.access != Access::Packed) return;
  packed_offsets_ = device.allocate(plan.band_pixels * sizeof(cl_double2));
  unpacked_ = allocate_escapes(device, plan.band_pixels);
}

template <class... Arguments>
void Placement::run(Stage stage, const char* kernel, std::uint64_t count, const Arguments&... arguments) {
  cl::Kernel named(program_, kernel);
  const Items items{count, plan_.stage_group};
  timer_.record(stage, launch(device_.queue(), named, items, static_cast<cl_uint>(count), arguments...));
}

void Placement::arrange(const Grid& grid, Size band, std::uint64_t limit) {
  order_ = order_over(band, plan_.order, plan_.tile, plan_.seed);
  if (plan_.order == Order::Sorted) {
    timer_.charge_to(Stage::Permute, [&] { sort_by_cost(grid, limit); });
  } else if (plan_.order == Order::Given) {
    cl::Event written;
    device_.queue().enqueueWriteBuffer(permutation_, CL_TRUE, 0, band.area() * sizeof(cl_uint),
                                       plan_.permutation->data(), nullptr, &written);
    timer_.record(Stage::Permute, written);
  } else if (plan_.access != Access::Computed) {
    run(Stage::Permute, "make_permutation", band.area(), order_, permutation_);
  }
}

void Placement::sort_by_cost(const Grid& grid, std::uint64_t limit) {
  const Size tiles{static_cast<std::uint32_t>(divide_up(order_.band.width, order_.tile.width)),
                   static_cast<std::uint32_t>(divide_up(order_.band.height, order_.tile.height))};
  const Points probes = probe({grid.coarsened(order_.tile)}, tiles);
  // At depth the count says nothing of the cost until the end, since most early steps are skipped.
  const bool deep = plan_.method == Method::Perturb;
  const auto most_key = static_cast<cl_uint>(deep ? most_deep_key : std::min(limit, most_probe_steps));
  iterator_.iterate(probes, {deep ? limit : most_key}, [](double) {});

  const auto record = [&](const std::vector<cl::Event>& events) {
    for (const cl::Event& event : events) timer_.record(Stage::Permute, event);
  };
  const std::uint32_t count = probes.count();
  const cl::Buffer keys = device_.allocate(count * sizeof(cl_uint));
  const cl::Buffer ranked = device_.allocate(count * sizeof(cl_uint));
  run(Stage::Permute, "key_tiles", count, iterator_.work(), cl_uint{deep ? 4U : 0U}, most_key, keys, ranked);
  record(sort_->run(keys, ranked, count, std::bit_width(most_key), Direction::Descending));
  // Tiles at the band's edges are smaller, so where each one starts is a scan of their sizes.
  const cl::Buffer& starts = keys;
  run(Stage::Permute, "size_tiles", count, order_, ranked, starts);
  record(scan_->run(starts, starts, count));
  run(Stage::Permute, "spread_tiles", count * order_.tile.area(), order_, ranked, starts, permutation_);
}

std::optional<Layers> Placement::table_of(std::span<const Layer> layers) {
  if (plan_.dimensions() < 3) return std::nullopt;
  const auto words = (plan_.precision == Precision::Double ? words_of<double> : words_of<float>)(layers, plan_);
  device_.queue().enqueueWriteBuffer(layers_, CL_TRUE, 0, std::span(words).size_bytes(), words.data());
  return Layers{layers_};
}

Points Placement::probe(const Layer& layer, Size size) {
  const BandOrder order = order_over(size, Order::Tiled, tile_for(plan_.lockstep), 0);
  const Reals grid = layer.grid.reals(plan_);
  if (plan_.dimensions() > 1) return {Access::Computed, order, grid, {}, {}, table_of({&layer, 1})};
  run(Stage::Grid, "make_grid", size.area(), grid, size.width, offsets_);
  return {Access::Packed, order, grid, {}, offsets_};
}

Points Placement::strip(const Grid& grid, std::uint32_t first, std::uint32_t count) {
  run(Stage::Grid, "make_strip", count, first, grid.reals(plan_), levels_, rays_, offsets_);
  return {Access::Packed, order_over({count, 1}, Order::Linear, {1, 1}, 0), grid.reals(plan_), {}, offsets_};
}

Points Placement::permute(std::span<const Layer> layers) {
  Points points{plan_.access, order_, layers.front().grid.reals(plan_), permutation_, offsets_, table_of(layers)};
  if (plan_.access == Access::Computed) return points;
  run(Stage::Grid, "make_grid", points.count(), points.grid, order_.band.width, offsets_);
  if (plan_.access == Access::Indirect) return points;
  run(Stage::Permute, "permute", points.count(), permutation_, offsets_, packed_offsets_);
  points.offsets = packed_offsets_;
  return points;
}

Escapes Placement::unpermute(const Escapes& escapes) {
  if (plan_.access != Access::Packed) return escapes;
  run(Stage::Unpermute, "unpermute", escapes.count, permutation_, escapes.counts, escapes.details, unpacked_.counts,
      unpacked_.details);
  return {escapes.count, unpacked_.counts, unpacked_.details};
}

}  // namespace escapade
