// The permute stage hands the pixels of a band to slots, and the unpermute stage brings their records back.
#include <bit>

#include "render/stages/stages.hpp"

namespace escapade {
namespace {

// A probe that lasts this long marks its tile as expensive, and following it further would cost more than it tells.
constexpr std::uint64_t most_probe_steps = 2047;
constexpr std::uint64_t most_deep_key = 65535;

// Iterates one probe in each tile, and lists the pixels tile by tile, from the most expensive down.
void sort_by_cost(Workspace& work, const Band& band, const BandOrder& order) {
  const Size tile{order.tile_width, order.tile_height};
  Points probes = make_probes(work, band, tile);
  // At depth the count says nothing of the cost until the end, since BLAs take most early steps.
  const bool deep = work.plan.method == Method::Perturb;
  const auto most_key = static_cast<cl_uint>(deep ? most_deep_key : std::min(probes.limits.front(), most_probe_steps));
  if (!deep) probes.limits = {most_key};
  iterate(work, probes, only_counts, {});

  if (!work.sort) work.sort = work.compile([&] { return RadixSort(work.device); });
  const std::uint32_t count = probes.count();
  const cl::Buffer keys = work.device.allocate(count * sizeof(cl_uint));
  const cl::Buffer ranked = work.device.allocate(count * sizeof(cl_uint));
  work.run(Stage::Permute, "key_tiles", count, work.moves(), cl_uint{deep ? 4U : 0U}, most_key, keys, ranked);
  work.record(Stage::Permute, work.sort->run(keys, ranked, count, std::bit_width(most_key), Direction::Descending));
  // Tiles at the band's edges are smaller, so where each one starts is a scan of their sizes.
  const cl::Buffer& starts = keys;
  work.run(Stage::Permute, "size_tiles", count, order, ranked, starts);
  work.record(Stage::Permute, work.scanner().run(starts, starts, count));
  work.run(Stage::Permute, "spread_tiles", count * tile.area(), order, ranked, starts, work.band.permutation);
}

void make_permutation(Workspace& work, const Band& band, const BandOrder& order) {
  if (order.kind == Order::Sorted) {
    work.timer.charge_to(Stage::Permute, [&] { sort_by_cost(work, band, order); });
  } else if (order.kind == Order::Given) {
    work.timer.record(Stage::Permute, write_buffer(work.device, work.band.permutation, *work.plan.permutation));
  } else {
    work.run(Stage::Permute, "make_permutation", band.size.area(), order, work.band.permutation);
  }
}

}  // namespace

Points permute(Workspace& work, Points points, const Band& band, std::uint32_t sample) {
  if (points.access == Access::Computed && points.order.kind < Order::Sorted) return points;
  points.permutation = work.reserve(work.band.permutation, sizeof(cl_uint));
  if (sample == 0) make_permutation(work, band, points.order);
  if (points.access != Access::Packed) return points;
  const cl::Buffer in_reading_order =
      std::exchange(points.offsets, work.reserve(work.band.packed_offsets, sizeof(cl_double2)));
  work.run(Stage::Permute, "permute", points.count(), points.permutation, in_reading_order, points.offsets);
  return points;
}

Records unpermute(Workspace& work, const Records& records) {
  if (work.plan.access != Access::Packed) return records;
  Records unpermuted =
      Records::in(work.device, work.band.unpermuted, records.layout, work.plan.band_pixels, records.pixels);
  for (const Channel channel : all_channels) {
    const cl_uint words = records.layout[channel] / sizeof(cl_uint);
    if (words == 0) continue;
    work.run(Stage::Unpermute, "unpermute", records.pixels, work.band.permutation, words, records.buffers[channel],
             unpermuted.buffers[channel]);
  }
  return unpermuted;
}

}  // namespace escapade
