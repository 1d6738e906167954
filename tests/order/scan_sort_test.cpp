#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "order/sort.hpp"
#include "support/sub_group_names.hpp"
#include "support/test_device.hpp"

namespace escapade {
namespace {

using Numbers = std::vector<cl_uint>;

// Buffers are this much longer than their contents, to show writes past the end.
constexpr std::uint32_t margin = 5;

Numbers random_numbers(std::size_t count, unsigned seed) {
  Numbers numbers(count);
  std::ranges::generate(numbers, std::mt19937(seed));
  return numbers;
}

cl::Buffer upload(const Numbers& numbers) {
  cl::Buffer buffer = test_device().allocate(numbers.size() * sizeof(cl_uint));
  test_device().queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, numbers.size() * sizeof(cl_uint), numbers.data());
  return buffer;
}

testing::AssertionResult holds(const cl::Buffer& buffer, const Numbers& expected) {
  Numbers found(expected.size());
  test_device().queue().enqueueReadBuffer(buffer, CL_TRUE, 0, found.size() * sizeof(cl_uint), found.data());
  const auto [wrong, right] = std::ranges::mismatch(found, expected);
  if (wrong == found.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("[{}] is {}, not {}", wrong - found.begin(), *wrong, *right);
}

std::string label(Grouping grouping) {
  return fmt::format("{} form, groups of {}", name_of(sub_group_names, grouping.sub_groups), grouping.group_size);
}

// Returns every form of the device at each size. One group a unit makes chunks of several tiles out of short inputs.
std::vector<Grouping> groupings(std::initializer_list<std::uint32_t> sizes) {
  std::vector<Grouping> all{{SubGroups::LocalMemory, 1, 1}};
  for (const SubGroups form : supported_sub_groups(test_device().info())) {
    for (const std::uint32_t size : sizes) all.push_back({form, size, 1});
  }
  return all;
}

// Returns lengths around a vector, a warp, a group, a tile, and the length at which chunks grow to a second tile.
std::set<std::uint32_t> boundary_lengths(std::uint32_t group, std::uint32_t tile) {
  const std::uint32_t launch = tile * test_device().info().compute_units;
  std::set<std::uint32_t> lengths;
  for (const std::uint32_t edge : {1U, 4U, 32U, group, 4 * group, tile, 2 * tile, launch}) {
    lengths.insert({edge - 1, edge, edge + 1});
  }
  lengths.insert(2 * launch + tile / 2 + 2);
  return lengths;
}

void expect_scan(Scan& scan, std::uint32_t count, bool in_place) {
  const Numbers numbers = random_numbers(count + margin, count);
  Numbers expected = in_place ? numbers : random_numbers(count + margin, count + 1);
  const cl::Buffer in = upload(numbers);
  const cl::Buffer out = in_place ? in : upload(expected);
  std::exclusive_scan(numbers.begin(), numbers.begin() + count, expected.begin(), 0U);
  scan.run(in, out, count);
  EXPECT_TRUE(holds(out, expected)) << count << (in_place ? " numbers in place" : " numbers");
}

// Sorts all but the margin, and gives the number of commands that it took.
std::size_t expect_sort(RadixSort& sort, const Numbers& keys, unsigned bits, Direction direction) {
  const std::uint32_t count = keys.size() - margin;
  Numbers order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  const cl::Buffer device_keys = upload(keys);
  const cl::Buffer device_values = upload(order);
  const std::size_t commands = sort.run(device_keys, device_values, count, bits, direction).size();

  const auto compared = [&](cl_uint index) { return keys[index] % (std::uint64_t{1} << bits); };
  std::stable_sort(order.begin(), order.begin() + count, [&](cl_uint a, cl_uint b) {
    return direction == Direction::Ascending ? compared(a) < compared(b) : compared(a) > compared(b);
  });
  Numbers sorted(keys.size());
  std::ranges::transform(order, sorted.begin(), [&](cl_uint index) { return keys[index]; });
  EXPECT_TRUE(holds(device_keys, sorted)) << count << " keys of " << bits << " bits";
  EXPECT_TRUE(holds(device_values, order)) << count << " values, with keys of " << bits << " bits";
  return commands;
}

constexpr std::string_view two_sums_kernel = R"(
kernel void two_sums(global uint4* numbers) {
  local uint scratch[GROUP_SCAN_SCRATCH];
  const uint4 own = numbers[get_global_id(0)];
  uint x_total, y_total;
  const uint x = group_exclusive_sum(own.x, scratch, &x_total);
  const uint y = group_exclusive_sum(own.y, scratch, &y_total);
  numbers[get_global_id(0)] = (uint4)(x, y, x_total, y_total);
})";

Numbers two_sums(Numbers numbers) {
  for (const std::size_t part : {0, 1}) {
    cl_uint sum = 0;
    for (std::size_t i = part; i < numbers.size(); i += 4) sum += std::exchange(numbers[i], sum);
    for (std::size_t i = part + 2; i < numbers.size(); i += 4) numbers[i] = sum;
  }
  return numbers;
}

// A run that is meant for one form sets this variable, so that it cannot pass on a device without that form.
TEST(GroupScan, DeviceHasTheFormThatTheRunIsFor) {
  const char* const wanted = std::getenv("ESCAPADE_TEST_SUB_GROUPS");
  if (wanted == nullptr) GTEST_SKIP() << "this run is meant for no particular form";
  const SubGroups form = parse_name(sub_group_names, wanted);
  EXPECT_EQ(std::ranges::count(supported_sub_groups(test_device().info()), form), 1) << test_device().info().name;
  ProgramSource source = group_scan_program({form, 32});
  source.append("check",
                "#if SUB_GROUPS_KHRONOS && !defined(cl_khr_subgroups)\n#error\n#endif\nkernel void nothing() {}");
  EXPECT_NO_THROW(test_device().program(source));
}

TEST(GroupScan, SumsGroupsOfAnySizeTwiceInARow) {
  for (const Grouping grouping : groupings({std::min(256U, test_device().info().max_group_size)})) {
    ProgramSource source = group_scan_program({grouping.sub_groups, grouping.group_size});
    cl::Kernel kernel(test_device().program(source.append("two_sums", two_sums_kernel)), "two_sums");
    for (const std::uint32_t size : {1, 2, 30, 31, 32, 33, 62, 63, 64, 65, 100, 255, 256}) {
      if (size > grouping.group_size) break;
      const Numbers numbers = random_numbers(4 * size, size);
      const cl::Buffer buffer = upload(numbers);
      launch(test_device().queue(), kernel, {size, size}, buffer);
      EXPECT_TRUE(holds(buffer, two_sums(numbers))) << label(grouping) << ", " << size << " work-items";
    }
  }
}

TEST(Scan, EqualsTheStandardLibraryAroundEveryBoundary) {
  for (const Grouping grouping : groupings({40, 256})) {
    SCOPED_TRACE(label(grouping));
    Scan scan(test_device(), grouping);
    for (const std::uint32_t count : boundary_lengths(scan.group_size(), scan.tile())) {
      expect_scan(scan, count, false);
      expect_scan(scan, count, true);
    }
  }
}

TEST(Scan, EqualsTheStandardLibraryOnLongInput) {
  Scan best(test_device());
  expect_scan(best, 5'000'003, false);
  // This grouping makes so many chunks that a work-item adds several vectors of their sums.
  Scan finely_split(test_device(), {best_sub_groups(test_device().info()), 40, 1000});
  expect_scan(finely_split, 500'001, true);
}

TEST(Scan, RefusesABufferThatIsTooShort) {
  Scan scan(test_device());
  EXPECT_THROW(scan.run(upload(Numbers(7)), upload(Numbers(8)), 8), std::invalid_argument);
  EXPECT_THROW(scan.run(upload(Numbers(8)), upload(Numbers(7)), 8), std::invalid_argument);
}

TEST(RadixSort, EqualsStableSortAroundEveryBoundary) {
  for (const Grouping grouping : groupings({64, 256})) {
    SCOPED_TRACE(label(grouping));
    RadixSort sort(test_device(), grouping);
    for (const std::uint32_t count : boundary_lengths(sort.group_size(), sort.tile())) {
      const Direction direction = count % 3 == 0 ? Direction::Ascending : Direction::Descending;
      expect_sort(sort, random_numbers(count + margin, count), 13, direction);
    }
  }
}

TEST(RadixSort, ComparesOnlyTheKeyBitsInBothDirections) {
  for (const Grouping grouping : groupings({64})) {
    SCOPED_TRACE(label(grouping));
    RadixSort sort(test_device(), grouping);
    for (const unsigned bits : {0, 1, 7, 8, 9, 16, 17, 24, 31, 32}) {
      for (const Direction direction : {Direction::Ascending, Direction::Descending}) {
        expect_sort(sort, random_numbers(1100, bits), bits, direction);
      }
    }
  }
}

// With such keys whole teams share a digit, and real keys equal the padding of the last tile.
TEST(RadixSort, KeepsTheOrderOfKeysThatAreAllLeastOrGreatest) {
  for (const Grouping grouping : groupings({64})) {
    SCOPED_TRACE(label(grouping));
    RadixSort sort(test_device(), grouping);
    Numbers mixed = random_numbers(1100, 1);
    for (cl_uint& key : mixed) key = key % 8 == 0 ? 0U : ~0U;
    for (const Numbers& keys : {mixed, Numbers(1100, 0U), Numbers(1100, ~0U)}) {
      expect_sort(sort, keys, 16, Direction::Ascending);
      expect_sort(sort, keys, 16, Direction::Descending);
    }
  }
}

TEST(RadixSort, EqualsStableSortOnLongInputAndOnShorterAfterIt) {
  RadixSort sort(test_device());
  expect_sort(sort, random_numbers(1'000'003, 1), 32, Direction::Ascending);
  expect_sort(sort, random_numbers(100'003, 2), 13, Direction::Descending);
}

TEST(RadixSort, TakesOnlyAsManyPassesAsTheKeysHaveBytes) {
  RadixSort sort(test_device());
  const Numbers keys = random_numbers(100, 1);
  const std::size_t four_passes = expect_sort(sort, keys, 32, Direction::Ascending);
  EXPECT_EQ(expect_sort(sort, keys, 16, Direction::Ascending), four_passes / 2);
  EXPECT_EQ(expect_sort(sort, keys, 0, Direction::Ascending), 0U);
}

TEST(RadixSort, FitsItsGroupToLocalMemory) {
  const auto fitted = [](std::uint64_t kib, SubGroups form, std::uint32_t size) {
    return fit_sort_group({.local_memory = kib * 1024, .max_group_size = 512}, {form, size, 1});
  };
  EXPECT_EQ(fitted(48, SubGroups::Ptx, 1024), 256U);
  EXPECT_EQ(fitted(48, SubGroups::LocalMemory, 1024), 128U);
  EXPECT_EQ(fitted(16, SubGroups::Khronos, 256), 64U);
  EXPECT_EQ(fitted(4, SubGroups::LocalMemory, 256), 1U);
  EXPECT_EQ(fitted(512, SubGroups::LocalMemory, 1024), 512U);
  EXPECT_EQ(fitted(512, SubGroups::LocalMemory, 100), 64U);
}

TEST(RadixSort, RefusesShortBuffersAndKeysWiderThanAWord) {
  RadixSort sort(test_device());
  const cl::Buffer eight = upload(Numbers(8));
  EXPECT_THROW(sort.run(eight, upload(Numbers(7)), 8, 8, Direction::Ascending), std::invalid_argument);
  EXPECT_THROW(sort.run(upload(Numbers(7)), eight, 8, 8, Direction::Ascending), std::invalid_argument);
  EXPECT_THROW(sort.run(eight, upload(Numbers(8)), 8, 33, Direction::Ascending), std::invalid_argument);
}

}  // namespace
}  // namespace escapade
