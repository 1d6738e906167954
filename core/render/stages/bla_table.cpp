#include "render/stages/bla_table.hpp"

#include <cmath>

#include "device/launch.hpp"

namespace escapade {
namespace {

// As in kernels/iterate/perturb/reference.cl.
constexpr std::uint32_t first_entry = 8;
constexpr std::uint32_t skip_steps = 8;

// `wide` in single precision.
struct WideFloat {
  float mantissa;
  std::int32_t exponent;
};

template <class Values>
cl::Buffer copy_to(Device& device, const Values& values) {
  const std::size_t bytes = std::span(values).size_bytes();
  cl::Buffer buffer = device.allocate(bytes);
  if (bytes > 0) device.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, values.data());
  return buffer;
}

cl::Buffer upload_wide(Device& device, std::span<const FloatExp> values, Precision precision) {
  if (precision == Precision::Double) return copy_to(device, values);
  // The reference has rounded them to a float's bits already.
  std::vector<WideFloat> floats(values.size());
  std::ranges::transform(values, floats.begin(), [](FloatExp value) {
    return WideFloat{static_cast<float>(value.mantissa), value.exponent};
  });
  return copy_to(device, floats);
}

DeviceReference upload_orbits(Device& device, const Reference& reference, Precision precision) {
  std::vector<std::array<cl_uint, 2>> ends;
  std::vector<FloatExp> gaps;
  for (const OrbitEnd& end : reference.ends) {
    ends.push_back({end.entry, end.next});
    gaps.insert(gaps.end(), {end.gap_x, end.gap_y});
  }
  DeviceReference there;
  there.columns = upload_wide(device, {reference.values.data(), reference.values.size()}, precision);
  there.origins = copy_to(device, reference.origins);
  there.ends = copy_to(device, ends);
  there.gaps = upload_wide(device, gaps, precision);
  there.near_bailout = copy_to(device, reference.near_bailout);
  there.margins = upload_wide(device, reference.margins, precision);
  there.phases = copy_to(device, reference.phases);
  there.end_count = reference.ends.size();
  there.graze_count = reference.near_bailout.size();
  there.blocks = (reference.entries() - first_entry) / skip_steps;
  there.entry_count = reference.entries();
  return there;
}

}  // namespace

Reach reach_of(const View& view) {
  return {view.exponent, std::exp2(view.log2_radius() - static_cast<double>(view.exponent))};
}

DeviceReference upload_reference(Device& device, const Job& job, StageTimer& timer, const ShareDone& waiting) {
  const Reference& reference = job.reference->wait(Progress([&](const Status& status) { waiting(status.share); }));
  const Stopwatch uploading;
  const bool doubles = job.precision() == Precision::Double;
  const std::size_t real_bytes = doubles ? sizeof(double) : sizeof(float);
  const std::size_t skip_bytes = ((job.traits.conformal ? 4 : 8) + 2) * real_bytes + 4 * sizeof(cl_int);
  DeviceReference there = upload_orbits(device, reference, job.precision());
  there.entries = device.allocate(there.entry_count * entry_reals(reference.columns) * real_bytes);
  there.skips = device.allocate(2 * std::size_t{there.blocks} * skip_bytes);
  timer.add(Stage::Reference, job.reference->take_time() + uploading.elapsed());
  return there;
}

void build_skips(Device& device, const cl::Program& program, const Job& job, Reach reach, DeviceReference& there,
                 StageTimer& timer) {
  there.exponent = static_cast<cl_int>(reach.exponent);
  const auto run = [&](const char* name, std::uint64_t count, const auto&... arguments) {
    if (count == 0) return;
    cl::Kernel kernel(program, name);
    const Items items{count, std::min(64U, device.info().max_group_size)};
    timer.record(Stage::Reference, launch(device.queue(), kernel, items, static_cast<cl_uint>(count), arguments...));
  };
  const Reals view{job.precision() == Precision::Double,
                   {job.scene.iteration.bailout, job.formula.julia ? 0 : reach.radius}};
  run("make_bla_leaves", there.blocks, there.columns, there.phases, there.ends, there.end_count,
      there.graze_arguments(), view, there.exponent, there.skips);
  for (cl_int level = 1; there.blocks >> level > 0; ++level) {
    run("join_bla_level", there.blocks >> level, level, view, there.exponent, there.skips);
  }
  run("make_entries", there.entry_count, there.columns, there.ends, there.end_count, there.graze_arguments(),
      there.blocks, there.skips, there.entries);
}

}  // namespace escapade
