// Usage: bench_scan_sort [DEVICE [DIVISOR]]. Times the scan and the sort beside a plain copy and Boost.Compute's, on
// lengths divided by DIVISOR. Each result is checked against the standard library's before it is timed.
#include <algorithm>
#include <boost/compute/algorithm/detail/radix_sort.hpp>
#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "../support/sub_group_names.hpp"
#include "on_device.hpp"
#include "order/sort.hpp"

namespace escapade {
namespace {

namespace compute = boost::compute;
using Numbers = std::vector<cl_uint>;
using Action = std::function<void()>;

// A trial is one job, on which several implementations are timed.
struct Trial {
  Action reset;
  std::function<bool()> is_right;
  std::size_t bytes;  // The bytes count as read once and written once, whatever is really moved.
  int batch;          // This many runs are queued in a row to hide the final wait. A sort needs a reset for each.
};

template <class Number>
cl::Buffer upload(Device& device, const std::vector<Number>& numbers) {
  cl::Buffer buffer = device.allocate(numbers.size() * sizeof(Number));
  device.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, numbers.size() * sizeof(Number), numbers.data());
  return buffer;
}

template <class Number>
bool holds(Device& device, const cl::Buffer& buffer, const std::vector<Number>& expected) {
  std::vector<Number> found(expected.size());
  device.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, found.size() * sizeof(Number), found.data());
  return found == expected;
}

void copy_all(Device& device, const cl::Buffer& from, const cl::Buffer& to) {
  device.queue().enqueueCopyBuffer(from, to, 0, 0, from.getInfo<CL_MEM_SIZE>());
}

Numbers random_numbers(std::size_t count, unsigned bits) {
  Numbers numbers(count);
  std::ranges::generate(numbers, [bits, random = std::mt19937(bits)]() mutable { return random() >> (32 - bits); });
  return numbers;
}

// Returns the median wall time, from an idle queue to an idle queue.
Milliseconds measure(Device& device, std::string_view name, const Trial& trial, const Action& run) {
  trial.reset();
  run();
  if (!trial.is_right()) throw RunError("{} gives a wrong result on {}", name, device.info().name);
  std::vector<Milliseconds> times;
  for (const Stopwatch spent; times.size() < 3 || (times.size() < 21 && spent.elapsed() < Seconds(0.3));) {
    trial.reset();
    device.queue().finish();
    const Stopwatch watch;
    for (int i = 0; i < trial.batch; ++i) run();
    device.queue().finish();
    times.push_back(watch.elapsed() / trial.batch);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

class Table {
 public:
  explicit Table(Device& device) : device_(&device) {}

  static void heading(std::string_view job) { fmt::print("\n{:<44}{:>10}{:>9}{:>9}\n", job, "ms", "GB/s", "of copy"); }

  // The fastest copy sets the rate with which later rows are compared.
  void copy_row(std::string_view name, const Trial& trial, const Action& run) {
    copy_rate_ = std::max(copy_rate_, start_row(name, trial, run));
    fmt::print("\n");
  }

  void row(std::string_view name, const Trial& trial, const Action& run) const {
    fmt::print("{:>8.1f}%\n", 100 * start_row(name, trial, run) / copy_rate_);
    std::fflush(stdout);
  }

 private:
  [[nodiscard]] double start_row(std::string_view name, const Trial& trial, const Action& run) const {
    const Milliseconds time = measure(*device_, name, trial, run);
    const double rate = 2e-6 * trial.bytes / time.count();
    fmt::print("  {:<42}{:>10.3f}{:>9.1f}", name, time.count(), rate);
    return rate;
  }

  Device* device_;
  double copy_rate_ = 0;
};

// Returns the default grouping, and then others that change one thing at a time.
std::vector<Grouping> contenders(const DeviceInfo& device) {
  const Grouping best = best_grouping(device);
  std::vector<Grouping> all{best};
  for (const std::uint32_t size : {128, 256, 512, 1024}) {
    if (size != best.group_size && size <= device.max_group_size) {
      all.push_back({best.sub_groups, size, best.groups_per_unit});
    }
  }
  all.push_back({best.sub_groups, best.group_size, best.groups_per_unit / 4});
  all.push_back({best.sub_groups, best.group_size, best.groups_per_unit * 4});
  for (const SubGroups form : supported_sub_groups(device)) {
    if (form != best.sub_groups) all.push_back({form, std::min(128U, device.max_group_size), best.groups_per_unit});
  }
  return all;
}

std::string label(Grouping grouping) {
  return fmt::format("escapade {}, group {}, {} a unit", name_of(sub_group_names, grouping.sub_groups),
                     grouping.group_size, grouping.groups_per_unit);
}

template <class Number>
compute::buffer_iterator<Number> at(const compute::buffer& buffer, std::size_t index) {
  return compute::make_buffer_iterator<Number>(buffer, index);
}

void time_copies_and_scans(Device& device, Table& table, std::uint32_t count) {
  Numbers expected = random_numbers(count, 32);
  const std::size_t bytes = count * sizeof(cl_uint);
  const cl::Buffer in = upload(device, expected);
  const cl::Buffer out = device.allocate(bytes);
  const Trial trial{[&] { device.queue().enqueueFillBuffer(out, 0U, 0, bytes); },
                    [&] { return holds(device, out, expected); }, bytes,
                    device.info().kind == DeviceKind::Gpu ? 10 : 1};

  Table::heading(fmt::format("copy, {} numbers", count));
  const char* const copy_source =
#include "copy.cl.inc"
      ;
  cl::Kernel copy(device.program(ProgramSource().append("copy.cl", copy_source)), "copy_quads");
  const Items quads{count / 4, std::min(256U, device.info().max_group_size)};
  table.copy_row("kernel", trial, [&] { launch(device.queue(), copy, quads, count / 4, in, out); });
  table.copy_row("clEnqueueCopyBuffer", trial, [&] { copy_all(device, in, out); });

  Table::heading(fmt::format("exclusive scan, {} numbers", count));
  const Numbers numbers = expected;
  std::exclusive_scan(numbers.begin(), numbers.end(), expected.begin(), 0U);
  for (const Grouping grouping : contenders(device.info())) {
    Scan scan(device, grouping);
    table.row(label(grouping), trial, [&] { scan.run(in, out, count); });
  }
  compute::command_queue queue(device.queue()());
  const compute::buffer from(in());
  const compute::buffer to(out());
  table.row("Boost.Compute", trial, [&] {
    compute::exclusive_scan(at<cl_uint>(from, 0), at<cl_uint>(from, count), at<cl_uint>(to, 0), queue);
  });
}

// Calls `time(trial, keys, values)` with the keys held as Key, and their indices for values.
template <class Key, class Time>
void with_sort_trial(Device& device, const Numbers& keys, const Numbers& order, const Time& time) {
  Numbers indices(keys.size());
  std::iota(indices.begin(), indices.end(), 0U);
  std::vector<Key> sorted(keys.size());
  std::ranges::transform(order, sorted.begin(), [&](cl_uint index) { return keys[index]; });
  const cl::Buffer fresh_keys = upload(device, std::vector<Key>(keys.begin(), keys.end()));
  const cl::Buffer fresh_values = upload(device, indices);
  const cl::Buffer work_keys = device.allocate(keys.size() * sizeof(Key));
  const cl::Buffer work_values = device.allocate(keys.size() * sizeof(cl_uint));
  const Action reset = [&] {
    copy_all(device, fresh_keys, work_keys);
    copy_all(device, fresh_values, work_values);
  };
  const auto is_right = [&] { return holds(device, work_keys, sorted) && holds(device, work_values, order); };
  time(Trial{reset, is_right, keys.size() * 2 * sizeof(cl_uint), 1}, work_keys, work_values);
}

// Boost.Compute sorts every bit of a key, so it gets the narrowest type that holds them.
template <class BoostKey>
void time_sorts(Device& device, const Table& table, std::uint32_t count, unsigned bits) {
  Table::heading(fmt::format("sort, {} pairs, {}-bit keys", count, bits));
  const Numbers numbers = random_numbers(count, bits);
  std::vector<std::pair<cl_uint, cl_uint>> pairs(count);
  for (cl_uint i = 0; i < count; ++i) pairs[i] = {numbers[i], i};
  std::sort(pairs.begin(), pairs.end());
  Numbers order(count);
  std::ranges::transform(pairs, order.begin(), [](auto pair) { return pair.second; });

  with_sort_trial<cl_uint>(device, numbers, order, [&](const Trial& trial, const auto& keys, const auto& values) {
    for (const Grouping grouping : contenders(device.info())) {
      if (fit_sort_group(device.info(), grouping) != grouping.group_size) continue;
      RadixSort sort(device, grouping);
      table.row(label(grouping), trial, [&] { sort.run(keys, values, count, bits, Direction::Ascending); });
    }
  });
  with_sort_trial<BoostKey>(device, numbers, order, [&](const Trial& trial, const auto& keys, const auto& values) {
    compute::command_queue queue(device.queue()());
    const compute::buffer boost_keys(keys());
    const compute::buffer boost_values(values());
    // The public sort_by_key calls this on a GPU, and a merge sort on a CPU.
    table.row(fmt::format("Boost.Compute radix, {}-bit keys", 8 * sizeof(BoostKey)), trial, [&] {
      compute::detail::radix_sort_by_key(at<BoostKey>(boost_keys, 0), at<BoostKey>(boost_keys, count),
                                         at<cl_uint>(boost_values, 0), queue);
    });
  });
}

}  // namespace
}  // namespace escapade

int main(int argc, char** argv) {
  using namespace escapade;
  return measure_on_device(argc > 1 ? argv[1] : "auto", [&](Device& device) {
    const int divisor = argc > 2 ? std::atoi(argv[2]) : 1;
    if (divisor < 1 || divisor > 1024) throw InputError("DIVISOR {}: give a number from 1 to 1024", argv[2]);
    fmt::print("{}: median wall times; GB/s counts one read and one write of the data\n", device.info().name);
    const std::uint32_t million = (1U << 20) / divisor;
    Table table(device);
    time_copies_and_scans(device, table, 64 * million);
    time_sorts<cl_uint>(device, table, 16 * million, 32);
    time_sorts<cl_ushort>(device, table, million, 13);
  });
}
