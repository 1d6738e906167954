// Declares the stages that a band goes through, in order. Each queues work on the device.
#pragma once

#include "reference/cache.hpp"
#include "render/stages/workspace.hpp"
#include "shared/grid.h"

namespace escapade {

// The points of a band, as the kernels find them. A slot is a lane's place in a launch.
struct Points {
  Access access = Access::Computed;
  BandOrder order{};
  InPrecision<Grid> grid;
  InPrecision<Constants> constants;
  cl::Buffer permutation, offsets;
  std::optional<cl::Buffer> frame_grids;  // A launch of three dimensions has these in place of the two above.
  std::vector<std::uint64_t> limits;      // Each frame has its own.
  const Survey* survey = nullptr;         // Passes are suited to the survey of a lone frame. No count depends on it.

  [[nodiscard]] std::uint32_t count() const { return order.width * order.height; }
  [[nodiscard]] std::uint32_t frames() const { return limits.size(); }
  [[nodiscard]] auto arguments() const { return std::tuple(access, order, grid, permutation, offsets, frame_grids); }
};

// A speculative block reads all its entries and the next block's description, even where the reference ends within it.
inline std::uint64_t padded_entries(std::uint64_t entries) { return entries + BLOCK_STEPS; }
inline std::uint64_t blocks_of(std::uint64_t entries) { return BLOCK_OF(padded_entries(entries)) + 1; }

DeviceReference upload_reference(Device& device, const Job& job, const Reference& reference);
// Gives the memory that the orbits and their tables take on a device.
std::uint64_t device_bytes_of(const Job& job, const Reference& reference);
// The orbits serve any view of their center, and the table only offsets within the bound.
void build_bla_table(Workspace& work, OffsetBound bound, const Progress& progress);
// Builds the method's program, waits for its reference, and makes the BLA table, unless that is all done.
void prepare_iteration(Workspace& work, const Batch& batch, ReferenceCache& references, const Progress& progress);
// Lets a workspace on the device's other queue iterate bands of up to this size, with what `work` has prepared.
void share_iteration(Workspace& work, Workspace& other, std::uint64_t band_pixels);

// Lays a grid over the band, moved to where this sample lies in each pixel.
Points make_grid(Workspace& work, const Band& band, std::uint32_t sample);
// Lays one probe in the middle of each cell of the band. The plan's order and access do not apply to probes.
Points make_probes(Workspace& work, const Band& band, Size cell = {1, 1});
// Lists `count` points of the plan's strip from `first` on, which lie around the center of the frame's view.
Points make_strip(Workspace& work, const FrameParams& frame, std::uint32_t first, std::uint32_t count);

// A sample list names some samples of some of a band's pixels, which a buffer lists.
struct SampleList {
  cl::Buffer pixels;
  std::uint32_t first = 0, count = 0;  // These entries of the buffer are meant.
  std::uint32_t first_sample = 0, samples = 0;
};
// Lists the points of those samples, and of their neighbors if the shader reads any.
Points make_samples(Workspace& work, const Band& band, const SampleList& list);

// Hands the points to slots in the plan's order. A band's later samples keep the order of its first.
Points permute(Workspace& work, Points points, const Band& band, std::uint32_t sample);

// Runs passes until every orbit has ended, and the state holds all that these channels need.
void iterate(Workspace& work, const Points& points, const Channels& channels, const Progress& progress);
// Sorts the first `slots` of the queue that the pass with this number is about to read.
void regroup(Workspace& work, std::uint32_t pass, std::uint32_t slots);

// These two read the state that `iterate` left. The records last until the next call. The state's array of the
// name `metered` takes the place of the counts.
Records measure(Workspace& work, const Points& points, const Channels& channels, std::string_view metered = {});
std::vector<StepCounts> count_steps(Workspace& work, const Points& points);

// Puts the records of the slots into reading order.
Records unpermute(Workspace& work, const Records& records);

// Adds one sample's records, which include the band's margins, to the film. A band's samples come in order, and the
// last one writes the colors.
void shade(Workspace& work, const Records& records, const Band& band, std::uint32_t sample, Film& film);
// Under --samples auto this follows the first sample. It adds more to the pixels that need them, and writes the colors.
void refine(Workspace& work, const Band& band,
            const std::function<Records(const SampleList&, const Progress&)>& records_of, Film& film,
            const Progress& progress);
// Converts a film's colors from RGB to rows of Y'CbCr 4:2:2.
void convert_to_yuv(Workspace& work, const cl::Buffer& rgb, const Film& film);
void upload_looks(Workspace& work, std::span<const FrameParams> frames);
Items shading_items(const DeviceInfo& device, Size rows, std::uint32_t frames = 1);

// Frames that are made from strips are resampled in place of all the above. Strip k is laid over a view that is 2^k
// times as wide as that of strip 0, and holding it replaces one that cannot be in view together with it.
void reserve_strips(Workspace& work, const StripShape& shape);
void hold_strip(Workspace& work, int strip, const PerChannel<std::span<std::byte>>& records);
// Each frame of the band is so many doublings wider than the base, which is the view of strip 0. The strips from
// ceil(depth) down are held.
void resample(Workspace& work, const StripShape& shape, const View& base, const Band& band,
              std::span<const double> depths, const Film& film);

}  // namespace escapade
