// Builds a reference's tables on the device, with the kernels of kernels/iterate/perturb/tables/.
#include "render/stages/stages.hpp"
#include "shared/bla.h"

namespace escapade {
namespace {

class TableBuilder {
 public:
  TableBuilder(Workspace& work, OffsetBound bound)
      : work_(work),
        there_(work.reference.value()),
        view_{{work.job->scene.iteration.bailout, work.job->formula.julia ? 0 : bound.radius}, work.is_double()} {}

  void build(const Progress& progress) {
    if (there_.tail) build_tail_tree(*there_.tail, progress);
    build_from_entries({there_.columns, there_.phases, FIRST_ENTRY, there_.leaves}, std::bit_width(there_.leaves));
    run("make_transform", has_transform(*work_.job) ? 1 : 0, there_.dips, view_, there_.arguments(), there_.transform);
    const auto entries = static_cast<cl_uint>(there_.entry_count);
    run("make_blocks", blocks_of(entries), entries, there_.columns, there_.phases, there_.ends, there_.near_bailout,
        view_, there_.exponent, there_.leaves, there_.bla_table, there_.blocks);
    run("make_entries", padded_entries(entries), entries, there_.columns, there_.blocks, there_.entries);
  }

 private:
  // The columns and the phases of a run of entries lie in buffers from FIRST_ENTRY on.
  struct Entries {
    cl::Buffer columns, phases;
    cl_ulong first = 0;
    cl_uint leaves = 0;
  };

  [[nodiscard]] bool has_summaries() const { return there_.accumulators > 0; }

  void run(const char* name, std::uint64_t count, const auto&... arguments) {
    if (count == 0) return;
    cl::Kernel& kernel = work_.iteration.value().tables.at(name);
    const Items items{count, std::min(64U, work_.device.info().max_group_size)};
    work_.run(Stage::Reference, kernel, items, static_cast<cl_uint>(count), arguments...);
  }

  // Builds the levels from 1 to below `levels`.
  void join_levels(const Entries& entries, int levels, cl_int series_level, const cl::Buffer& blas,
                   const cl::Buffer& series) {
    for (cl_int level = 1; level < levels; ++level)
      run("join_bla_level", entries.leaves >> level, level, view_, there_.exponent, blas);
    for (cl_int level = 1; has_summaries() && level < levels; ++level)
      run("join_summaries", entries.leaves >> level, level, work_.iteration.value().constants, blas);
    for (cl_int level = std::max(series_level, 1); has_series(*work_.job) && level < levels; ++level) {
      run("make_series", entries.leaves >> level, level, series_level, entries.first, entries.columns, there_.ends,
          there_.near_bailout, view_, there_.exponent, blas, series);
    }
  }

  void build_from_entries(const Entries& entries, int levels) {
    run("make_bla_leaves", entries.leaves, entries.first, entries.columns, entries.phases, there_.ends,
        there_.near_bailout, view_, there_.exponent, there_.bla_table);
    if (has_summaries())
      run("summarize_leaves", entries.leaves, work_.iteration.value().constants, entries.columns, there_.bla_table);
    join_levels(entries, levels, LEAST_PLAIN_LEVEL, there_.bla_table, there_.series_table);
  }

  // A window borrows the buffers of the heads' tables, which are made afterwards. The one for their entries in reals
  // holds nearly half as many in floatexps.
  void build_tail_tree(const DeviceTail& tail, const Progress& progress) {
    const cl_uint window_leaves = (there_.entry_count / 2 - FIRST_ENTRY) >> tail.leaf_bits;
    const cl::Buffer phases = work_.device.allocate(work_.job->formula.steps.size() > 1 ? there_.entry_count : 0);
    cl::Event last_window;
    for (cl_uint first = 0; first < tail.leaves; first += window_leaves) {
      const cl_uint leaves = std::min(window_leaves, tail.leaves - first);
      const int level = tail.leaf_bits - BLA_BITS;
      const Entries window{there_.entries, phases, TAIL_START + (cl_ulong{first} << tail.leaf_bits), leaves << level};
      run("replay_stretches", leaves << (tail.leaf_bits - STRETCH_BITS), window.first, tail.arguments(), window.columns,
          window.phases);
      build_from_entries(window, level + 1);
      run("keep_tail_leaves", leaves, first, tail.arguments(), there_.bla_table, there_.series_table);
      // The host stays one window ahead, so that it can be stopped.
      if (last_window() != nullptr) last_window.wait();
      work_.device.queue().enqueueMarkerWithWaitList(nullptr, &last_window);
      progress.report(
          {.stage = "tables", .share = static_cast<double>(first) / tail.leaves, .work = Work::Preparation});
    }
    join_levels({there_.columns, phases, TAIL_START, tail.leaves}, std::bit_width(tail.leaves), 0, tail.bla_table,
                tail.series_table);
  }

  Workspace& work_;
  const DeviceReference& there_;
  InPrecision<Pair> view_;
};

}  // namespace

void build_bla_table(Workspace& work, OffsetBound bound, const Progress& progress) {
  work.reference.value().exponent = static_cast<cl_int>(bound.exponent);
  TableBuilder(work, bound).build(progress);
}

}  // namespace escapade
