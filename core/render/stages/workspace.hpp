// A workspace holds the stages' kernels, buffers and reference on one device. One thread uses it at a time.
#pragma once

#include <map>

#include "order/sort.hpp"
#include "render/records.hpp"
#include "render/stage_timer.hpp"
#include "render/stages/pacer.hpp"
#include "render/stages/program.hpp"
#include "shared/strip.h"

namespace escapade {

// These buffers are as large as a band. They grow when a run needs it, and go when memory runs short.
struct BandBuffers {
  cl::Buffer frame_grids, offsets, packed_offsets, permutation, state, queue_lengths, step_sums, sample_sums, spreads,
      errors, flags, starts, listed, sample_places, rgb;
  std::array<cl::Buffer, 2> queues;
  PerChannel<cl::Buffer> records, unpermuted;
  HostArray<std::byte> given_points;
};

// These buffers hold what only one run can use.
struct RunBuffers {
  cl::Buffer looks, rings, numbers, quantiles;
  std::vector<Palette> palettes;  // The rings are those of these palettes.
  cl::Buffer levels, rays, shaded_strips;
  std::array<PerChannel<cl::Buffer>, STRIPS_IN_VIEW> strips;

  [[nodiscard]] auto style() const { return std::tuple(looks, rings, numbers, quantiles); }
};

struct DeviceTail {
  cl::Buffer waypoints, places, first_waypoints, phases, constants, bla_table, series_table;
  cl_uint leaves = 0;
  cl_int leaf_bits = 0;

  [[nodiscard]] auto arguments() const {
    return std::tuple(waypoints, places, first_waypoints, phases, constants, bla_table, series_table, leaves,
                      leaf_bits);
  }
};

struct DeviceReference {
  std::string cache_key;
  unsigned accumulators = 0;  // The BLAs have room for the summaries of so many statistics.
  std::uint64_t limit = 0;    // Pixels must not go past this.
  ReferenceFigures figures;
  cl::Buffer columns, entries, blocks, bla_table, series_table, transform, origins, gaps, start_columns, phases;
  std::tuple<cl::Buffer, cl_uint> ends, dips;
  std::tuple<cl::Buffer, cl::Buffer, cl_uint> near_bailout;  // These are the entries, their margins and their number.
  std::optional<DeviceTail> tail;
  cl_uint has_special_origin = 0;
  cl_uint leaves = 0;
  cl_int exponent = 0;
  std::uint64_t entry_count = 0;  // The heads have so many entries.

  [[nodiscard]] auto arguments() const {
    return std::tuple(columns, entries, blocks, bla_table, series_table, transform, origins, ends, gaps, start_columns,
                      near_bailout, has_special_origin, leaves, exponent,
                      tail ? std::optional(tail->arguments()) : std::nullopt);
  }
};

struct IterationKernels {
  IterationProgram program;
  GroupShape group;  // The shape is the plan's, unless the compiler or the kernel cannot take that.
  cl::Program built;
  cl::Kernel iterate, measure, tally, key_survivors;
  std::map<std::string, cl::Kernel> tables;  // These kernels build a reference's tables.
  std::optional<OffsetBound> bound;          // The constants and the BLA table were made for this bound.
  InPrecision<Constants> constants;
  cl::Buffer smoothing;
};

struct Workspace {
  Device& device;
  const Job* job = nullptr;
  Plan plan;  // Its method is that of the latest batch.
  StageTimer timer;
  PixelClock pixel_clock;
  Launches launches;
  ReferenceFigures reference_figures;
  BandBuffers band;
  RunBuffers run_buffers;
  std::optional<IterationKernels> iteration;
  std::optional<DeviceReference> reference;
  std::map<std::pair<cl_program, bool>, Pacer> pacers;  // A program has another pacer for retracing.
  unsigned queues = 1;  // So many workspaces, each with a queue and a thread, iterate strips on the device at once.
  std::map<std::string_view, cl::Kernel> kernels;  // These are the run's other kernels, by name.
  std::optional<Scan> scan;
  std::optional<RadixSort> sort;

  [[nodiscard]] const Job& job_of(const Moment& moment) const { return moment.job ? *moment.job : *job; }
  [[nodiscard]] bool is_double() const { return plan.precision == Precision::Double; }
  // A launch may have to share the device with one from every other queue.
  [[nodiscard]] Seconds launch_aim() const { return std::min(Pacer::aim, 2 * Pacer::aim / queues); }
  // Arrays that lie a power of two apart would compete for the same cache sets.
  [[nodiscard]] std::uint64_t state_capacity() const { return round_up(plan.band_pixels, 512) + 80; }
  // Gives the state, and the start of its array that counts the moves really made.
  [[nodiscard]] auto moves() const {
    return std::tuple(band.state,
                      iteration.value().program.state.start_of(plan.method == Method::Perturb ? "MOVES" : "STEPS") *
                          state_capacity());
  }

  // Makes room for a band with so many bytes a pixel.
  const cl::Buffer& reserve(cl::Buffer& buffer, std::size_t bytes) const {
    return escapade::reserve(device, buffer, plan.band_pixels * bytes);
  }
  Records reserve(PerChannel<cl::Buffer>& pool, const Channels& channels, std::uint64_t pixels) const {
    return Records::in(device, pool, layout_of(*job, channels), plan.band_pixels, pixels);
  }

  template <class Build>
  auto compile(const Build& build) {
    const Stopwatch compiling;
    auto built = build();
    timer.add(Stage::Compile, compiling.interval());
    pixel_clock.leave_out(compiling.elapsed());
    return built;
  }
  template <class Source>
  cl::Kernel& kernel(const char* name, const Source& source) {
    const auto build = [&] { return cl::Kernel(device.program(source()), name); };
    return kernels.contains(name) ? kernels[name] : kernels[name] = compile(build);
  }
  cl::Kernel& shading_kernel(std::string_view file, const char* name) {
    return kernel(name, [&] { return shading_program(file, *job, device.info().tuning.shade_lanes); });
  }
  void record(Stage stage, const std::vector<cl::Event>& events) {
    for (const cl::Event& event : events) timer.record(stage, event);
  }
  Scan& scanner() {
    return scan ? *scan : scan.emplace(compile([&] { return Scan(device); }));
  }

  template <class... Arguments>
  void run(Stage stage, cl::Kernel& kernel, Items items, const Arguments&... arguments) {
    timer.record(stage, launch(device.queue(), kernel, items, arguments...));
  }
  // Runs a kernel of permute.cl or cost_order.cl, each of which takes the number of its work-items first.
  template <class... Arguments>
  void run(Stage stage, const char* name, std::uint64_t count, const Arguments&... arguments) {
    run(stage, kernel(name, [&] { return stage_program("grid/cost_order.cl", plan.precision, 1); }),
        {count, device.info().tuning.stage_group}, static_cast<cl_uint>(count), arguments...);
  }
};

}  // namespace escapade
