// Brings a reference to the device, and makes room for its tables.
#include "render/stages/stages.hpp"
#include "shared/bla.h"

namespace escapade {
namespace {

// A tail's leaves grow until there are at most so many, or until a pixel would take too many steps to pass one.
constexpr std::uint64_t most_tail_leaves = 1U << 18;
constexpr int most_tail_leaf_bits = 12;

cl::Buffer upload_floatexps(Device& device, std::span<const FloatExp> values, Precision precision) {
  if (precision == Precision::Double) return upload(device, values);
  // The reference has rounded them to a float's bits already.
  std::vector<floatexp<float>> floats(values.size());
  std::ranges::transform(values, floats.begin(), [](FloatExp value) {
    return floatexp<float>{static_cast<float>(value.mantissa), value.exponent};
  });
  return upload(device, floats);
}

struct TableSizes {
  std::size_t real = 0, bla = 0, series = 0;
  std::uint64_t leaves = 0, tail_leaves = 0;
  int tail_leaf_bits = STRETCH_BITS;

  TableSizes(const Job& job, const Reference& reference) : leaves((reference.entries() - FIRST_ENTRY) / BLA_STEPS) {
    job.precision() == Precision::Double ? set_bytes<double>(job) : set_bytes<float>(job);
    while (reference.tail.entries >> tail_leaf_bits > most_tail_leaves && tail_leaf_bits < most_tail_leaf_bits)
      ++tail_leaf_bits;
    tail_leaves = reference.tail.entries >> tail_leaf_bits;
  }

  template <class Real>
  void set_bytes(const Job& job) {
    real = sizeof(Real);
    bla = map_parts(job) == 2 ? sizeof(Bla<Real, 2>) : sizeof(Bla<Real, 4>);
    bla += SUMMARY_REALS(job.statistics.accumulators()) * sizeof(Real);
    series = job.traits.is_quadratic ? sizeof(Series<Real>) : 0;
  }

  [[nodiscard]] std::uint64_t of_entries(const Reference& reference) const {
    return padded_entries(reference.entries()) * REALS_OF_ENTRY(reference.columns) * real;
  }
};

bool has_special_origin(const Reference& reference) {
  return std::ranges::any_of(reference.origins, [&](std::uint64_t origin) {
    return std::ranges::count(reference.ends, origin, &OrbitEnd::entry) > 0 ||
           std::ranges::binary_search(reference.near_bailout, origin);
  });
}

std::optional<DeviceTail> upload_tail(Device& device, const Reference& reference, const TableSizes& sizes,
                                      Precision precision) {
  const Tail& tail = reference.tail;
  if (tail.entries == 0) return std::nullopt;
  // A replay looks at the place of the waypoint after its own.
  std::vector<std::uint8_t> places(tail.places.size() + 1);
  std::ranges::copy(tail.places, places.begin());
  return DeviceTail{.waypoints = upload_floatexps(device, tail.waypoints, precision),
                    .places = upload(device, places),
                    .first_waypoints = upload(device, tail.first_waypoints),
                    .phases = upload(device, tail.phases),
                    .constants = upload_floatexps(device, reference.shadow_constants, precision),
                    .bla_table = device.allocate(2 * sizes.tail_leaves * sizes.bla),
                    .series_table = device.allocate(2 * sizes.tail_leaves * sizes.series),
                    .leaves = static_cast<cl_uint>(sizes.tail_leaves),
                    .leaf_bits = sizes.tail_leaf_bits};
}

}  // namespace

DeviceReference upload_reference(Device& device, const Job& job, const Reference& reference) {
  std::vector<std::array<cl_ulong, 2>> ends;
  std::vector<FloatExp> gaps;
  for (const OrbitEnd& end : reference.ends) {
    ends.push_back({end.entry, end.next});
    gaps.insert(gaps.end(), {end.gap_x, end.gap_y, end.previous_gap[0], end.previous_gap[1]});
  }
  const Precision precision = job.precision();
  const TableSizes sizes(job, reference);
  return {.cache_key = job.reference.value().cache_key,
          .accumulators = job.statistics.accumulators(),
          .limit = reference.limit,
          .figures = {reference.steps, device_bytes_of(job, reference), reference.is_cached},
          .columns = upload_floatexps(device, reference.values, precision),
          .entries = device.allocate(sizes.of_entries(reference)),
          .blocks = device.allocate(blocks_of(reference.entries()) * sizeof(Block)),
          .bla_table = device.allocate(2 * sizes.leaves * sizes.bla),
          .series_table = device.allocate(2 * (sizes.leaves >> LEAST_PLAIN_LEVEL) * sizes.series),
          .transform = device.allocate(sizeof(Transform<double>)),
          .origins = upload(device, reference.origins),
          .gaps = upload_floatexps(device, gaps, precision),
          .start_columns = upload_floatexps(device, reference.start_columns, precision),
          .phases = upload(device, reference.phases),
          .ends = {upload(device, ends), ends.size()},
          .dips = {upload(device, reference.dips), reference.dips.size()},
          .near_bailout = {upload(device, reference.near_bailout),
                           upload_floatexps(device, reference.margins, precision), reference.near_bailout.size()},
          .tail = upload_tail(device, reference, sizes, precision),
          .has_special_origin = has_special_origin(reference),
          .leaves = static_cast<cl_uint>(sizes.leaves),
          .entry_count = reference.entries()};
}

std::uint64_t device_bytes_of(const Job& job, const Reference& reference) {
  const TableSizes sizes(job, reference);
  const Tail& tail = reference.tail;
  const std::uint64_t floatexps = reference.values.size() + tail.waypoints.size() + reference.margins.size();
  return floatexps * 2 * sizes.real + sizes.of_entries(reference) + blocks_of(reference.entries()) * sizeof(Block) +
         reference.phases.size() + tail.bytes() - tail.waypoints.size() * sizeof(FloatExp) +
         2 * (sizes.leaves + sizes.tail_leaves) * sizes.bla +
         2 * ((sizes.leaves >> LEAST_PLAIN_LEVEL) + sizes.tail_leaves) * sizes.series;
}

}  // namespace escapade
