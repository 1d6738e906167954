#include "compare/addressing.hpp"

#include <bit>
#include <numeric>

#include "compare/variants.hpp"
#include "order/group_scan.hpp"
#include "render/stages/program.hpp"

namespace escapade {
namespace {

using Words = std::vector<std::uint32_t>;
using WordOf = std::uint32_t (*)(std::uint64_t pixel, unsigned word);

constexpr std::uint64_t record_bytes = 16;
constexpr std::uint64_t count_bytes = 8;
constexpr std::uint64_t index_bytes = 4;
constexpr std::uint64_t color_bytes = 3;
// Every buffer is a whole number of the largest groups, so that no form needs a tail.
constexpr std::uint64_t pixels_in_group = 8 * 256;

// All the words of an input differ, so that a misplaced one is detected.
std::uint32_t record_word(std::uint64_t pixel, unsigned word) { return (4 * pixel + word + 1) * 2654435761U; }
std::uint32_t count_word(std::uint64_t pixel, unsigned word) { return (2 * pixel + word + 1) * 2246822519U; }

// Holds the buffers that all the kernels share, runs the kernels, and checks their output on the host.
class Workbench {
 public:
  Workbench(Device& device, Size size) : device_(device), size_(size) {}

  [[nodiscard]] std::uint64_t pixels() const { return pixels_; }

  void set_order(const Execution& how) {
    slots_.resize(pixels_);
    std::iota(slots_.begin(), slots_.end(), 0);
    write_buffer(device_, permutation_, slots_);
    cl::Kernel kernel(device_.program(stage_program("grid/cost_order.cl", Precision::Single, 1)), "make_permutation");
    const Size tile = how.tile.value_or(tile_for(std::max(32U, device_.info().warp_width)));
    launch(device_.queue(), kernel, {size_.area(), group_.size}, static_cast<cl_uint>(size_.area()),
           order_over(size_, how.order, tile, how.seed), permutation_);
    slots_ = read_buffer<std::uint32_t>(device_, permutation_, pixels_);
  }

  Milliseconds run(std::string_view job, const AddressingForm& form) {
    cl::Kernel kernel(program_, fmt::format("{}_{}", job, form.name).c_str());
    return duration_of(launch(device_.queue(), kernel, {pixels_ / form.pixels_an_item, group_.size}, permutation_,
                              records_, counts_, records_out_, counts_out_, colors_));
  }

  void verify(std::string_view job, const AddressingForm& form, bool (Workbench::*is_right)()) {
    for (const cl::Buffer& output : {records_out_, counts_out_, colors_}) {
      device_.queue().enqueueFillBuffer(output, cl_uint{0}, 0, output.getInfo<CL_MEM_SIZE>());
    }
    run(job, form);
    if ((this->*is_right)()) return;
    throw RunError("{} in the form {} gives wrong bytes on {}; try another driver or --device", job, form.name,
                   device_.info().name);
  }

  bool is_copied() { return holds(records_out_, 4, record_word, Move::Copy); }
  bool is_permuted() { return holds(records_out_, 4, record_word, Move::Gather); }
  bool is_unpermuted() {
    return holds(records_out_, 4, record_word, Move::Scatter) && holds(counts_out_, 2, count_word, Move::Scatter);
  }
  bool is_colored() {
    const auto colors = read_buffer<std::uint8_t>(device_, colors_, pixels_ * color_bytes);
    for (std::uint64_t pixel = 0; pixel < pixels_; ++pixel) {
      std::uint32_t shade = count_word(pixel, 0) ^ count_word(pixel, 1);
      for (unsigned word = 0; word < 4; ++word) shade += record_word(pixel, word);
      for (unsigned channel = 0; channel < color_bytes; ++channel) {
        if (colors[color_bytes * pixel + channel] != (shade >> (8 * channel) & 0xff)) return false;
      }
    }
    return true;
  }

 private:
  enum class Move { Copy, Gather, Scatter };

  cl::Buffer filled(unsigned words_a_pixel, WordOf word_of) {
    Words words(pixels_ * words_a_pixel);
    for (std::uint64_t i = 0; i < words.size(); ++i) words[i] = word_of(i / words_a_pixel, i % words_a_pixel);
    return upload(device_, words);
  }

  bool holds(const cl::Buffer& buffer, unsigned words_a_pixel, WordOf word_of, Move move) {
    const Words words = read_buffer<std::uint32_t>(device_, buffer, pixels_ * words_a_pixel);
    for (std::uint64_t slot = 0; slot < pixels_; ++slot) {
      const std::uint64_t from = move == Move::Gather ? slots_[slot] : slot;
      const std::uint64_t to = move == Move::Scatter ? slots_[slot] : slot;
      for (unsigned word = 0; word < words_a_pixel; ++word) {
        if (words[to * words_a_pixel + word] != word_of(from, word)) return false;
      }
    }
    return true;
  }

  Device& device_;
  Size size_;
  std::uint64_t pixels_ = round_up(size_.area(), pixels_in_group);
  GroupShape group_{.size = std::bit_floor(std::min(256U, device_.info().max_group_size))};
  cl::Program program_ = build_for_groups(device_, group_, [](const GroupShape& tried) {
    return ProgramSource().define("GROUP", tried.size).include("compare/addressing.cl");
  });
  cl::Buffer records_ = filled(4, record_word);
  cl::Buffer counts_ = filled(2, count_word);
  cl::Buffer permutation_ = device_.allocate(pixels_ * index_bytes);
  cl::Buffer records_out_ = device_.allocate(pixels_ * record_bytes);
  cl::Buffer counts_out_ = device_.allocate(pixels_ * count_bytes);
  cl::Buffer colors_ = device_.allocate(pixels_ * color_bytes);
  Words slots_;
};

struct MemoryJob {
  std::string_view name;
  std::uint64_t bytes_a_pixel;
  bool (Workbench::*is_right)();
};

constexpr MemoryJob copy_job{"copy", 2 * record_bytes, &Workbench::is_copied};
constexpr MemoryJob color_job{"color", count_bytes + record_bytes + color_bytes, &Workbench::is_colored};
constexpr std::array<MemoryJob, 2> ordered_jobs{
    {{"permute", index_bytes + 2 * record_bytes, &Workbench::is_permuted},
     {"unpermute", index_bytes + 2 * (count_bytes + record_bytes), &Workbench::is_unpermuted}}};

AddressedJob time_forms(Workbench& bench, const MemoryJob& job, const std::string& order, Repeats repeats) {
  for (const AddressingForm& form : addressing_forms) bench.verify(job.name, form, job.is_right);
  constexpr std::size_t copy = addressing_forms.size();
  std::array<std::vector<double>, copy + 1> times;
  interleave(times.size(), repeats, [&](std::size_t form, bool is_timed) {
    const Milliseconds time =
        form == copy ? bench.run(copy_job.name, addressing_forms[0]) : bench.run(job.name, addressing_forms.at(form));
    if (is_timed) times.at(form).push_back(time.count());
  });
  AddressedJob timed{job.name, order, {}, {bench.pixels() * copy_job.bytes_a_pixel, summarize(times[copy])}};
  for (std::size_t form = 0; form < copy; ++form) {
    timed.forms.push_back({bench.pixels() * job.bytes_a_pixel, summarize(times.at(form))});
  }
  return timed;
}

}  // namespace

void check_addressing(Size size, const std::vector<Execution>& orders) {
  if (size.area() * record_bytes > std::uint64_t{1} << 32) {
    throw InputError("--size {}x{}: 32-bit byte offsets reach 4 GiB; give --addressing at most 16384x16384", size.width,
                     size.height);
  }
  for (const Execution& how : orders) {
    if (how.order == Order::Auto || how.order == Order::Sorted || how.order == Order::Given) {
      throw InputError("--order {}: --addressing draws no view; choose linear, shuffled, tiled, morton or hilbert",
                       shown(order_label(how)));
    }
  }
}

AddressingStudy study_addressing(Device& device, Size size, const std::vector<Execution>& orders, Repeats repeats,
                                 const Progress& progress) {
  const DeviceInfo& info = device.info();
  const std::uint64_t bytes_in_all = index_bytes + 2 * (record_bytes + count_bytes) + color_bytes;
  const std::uint64_t most_pixels = std::min(info.max_allocation / record_bytes, info.memory / 2 / bytes_in_all);
  if (round_up(size.area(), pixels_in_group) > most_pixels) {
    throw InputError("--size {}x{}: {} has room for {} pixels; give a smaller size", size.width, size.height, info.name,
                     most_pixels);
  }

  Workbench bench(device, size);
  AddressingStudy study{info.name, size, repeats};
  bench.verify(copy_job.name, addressing_forms[0], copy_job.is_right);
  const auto add_job = [&](const MemoryJob& job, const std::string& order) {
    progress.report("addressing", static_cast<double>(study.jobs.size()) /
                                      static_cast<double>(orders.size() * ordered_jobs.size() + 1));
    study.jobs.push_back(time_forms(bench, job, order, repeats));
  };
  const std::vector<std::string> labels = labels_of(orders);
  for (std::size_t i = 0; i < orders.size(); ++i) {
    bench.set_order(orders[i]);
    for (const MemoryJob& job : ordered_jobs) add_job(job, labels[i]);
  }
  add_job(color_job, "");
  return study;
}

}  // namespace escapade
