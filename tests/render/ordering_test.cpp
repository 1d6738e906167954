#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "support/drawing.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

constexpr std::string_view boundary = "center=-0.7453,0.1127 zoom=500 rotate=20 max-iter=1111";

void expect_same_picture(const Drawing& drawing, const Drawing& reference) {
  EXPECT_TRUE(drawing.counts == reference.counts);
  EXPECT_TRUE(drawing.colors == reference.colors);
}

Drawing plainly(std::string_view scene) {
  return draw(fmt::format("{} kernel=plain order=linear schedule=static", scene));
}

std::vector<std::uint32_t> permutation_of(std::string_view words) {
  const Wish wish(fmt::format("{} access=indirect", words));
  const Job job = job_of(wish.scene);
  const Batch batch{job.method(), bound_of(job.view), {{{job.view}, wish.scene.iteration.max_iter.value_or(1)}}};
  const Band band{batch.frames, 0, job.view.size};
  test_renderer().begin(job, wish.execution, {});
  Workspace& work = test_renderer().workspace();
  prepare_iteration(work, batch, test_renderer().references(), {});
  const Points points = permute(work, make_grid(work, band, 0), band, 0);
  return read_buffer<std::uint32_t>(test_device(), points.permutation, points.count());
}

TEST(Orders, AllGiveThePlainKernelsPicture) {
  for (const char* size : {"1x1", "1x257", "257x1", "1001x777"}) {
    const std::string scene = fmt::format("{} size={}", boundary, size);
    const Drawing reference = plainly(scene);
    for (const auto order : names_in(order_names)) {
      for (const auto access : names_in(access_names)) {
        for (const char* schedule : {"static", "compact"}) {
          const std::string words = fmt::format("{} order={} access={} schedule={}", scene, order, access, schedule);
          SCOPED_TRACE(words);
          expect_same_picture(draw(words), reference);
        }
      }
    }
  }
}

TEST(Orders, GiveTheSamePictureForRandomSizesTilesAndBands) {
  std::mt19937 random(11);
  const auto up_to = [&](unsigned most) { return 1 + random() % most; };
  for (int trial = 0; trial < 60; ++trial) {
    const std::string scene = fmt::format("{} size={}x{}", boundary, up_to(150), up_to(150));
    const std::string words =
        fmt::format("{} order={} access={} tile={}x{} seed={} band-pixels={}", scene,
                    order_names.at(random() % order_names.size()).name,
                    access_names.at(random() % access_names.size()).name, up_to(9), up_to(9), random(), up_to(4000));
    SCOPED_TRACE(words);
    expect_same_picture(draw(words), plainly(scene));
  }
}

TEST(TunedKernel, EqualsThePlainOneOnTheAxesAndUnderAnyBailout) {
  for (const char* scene : {"size=401x101 zoom=3 center=-1.5,0", "size=101x101 center=0,0 zoom=1 bailout=1.5",
                            "size=101x101 center=-2,0 zoom=1e7", "size=101x101 zoom=0.001 bailout=1e15"}) {
    SCOPED_TRACE(scene);
    expect_same_picture(draw(fmt::format("{} max-iter=500", scene)), plainly(fmt::format("{} max-iter=500", scene)));
  }
}

TEST(TunedKernel, GivesTheSamePictureAtEveryVectorWidth) {
  const std::string scene = fmt::format("{} size=203x101", boundary);
  for (const std::uint32_t lanes : {1, 16, 32}) {
    Wish wish(scene);
    wish.execution.lanes = lanes;
    expect_same_picture(draw(wish), plainly(scene));
  }
}

TEST(Orders, FollowTheirCurves) {
  using Pixels = std::vector<std::uint32_t>;
  EXPECT_EQ(permutation_of("size=3x3 order=morton"), Pixels({0, 1, 3, 4, 2, 5, 6, 7, 8}));
  EXPECT_EQ(permutation_of("size=5x3 order=tiled tile=3x2"),
            Pixels({0, 1, 2, 5, 6, 7, 3, 4, 8, 9, 10, 11, 12, 13, 14}));
  const Pixels hilbert = permutation_of("size=32x32 order=hilbert");
  for (std::size_t slot = 1; slot < hilbert.size(); ++slot) {
    const std::div_t here = std::div(static_cast<int>(hilbert[slot]), 32);
    const std::div_t before = std::div(static_cast<int>(hilbert[slot - 1]), 32);
    ASSERT_EQ(std::abs(here.quot - before.quot) + std::abs(here.rem - before.rem), 1);
  }
}

TEST(SortedOrder, PutsTheCostliestPixelsFirst) {
  const std::string scene = fmt::format("{} size=61x47 cycles=off", boundary);
  const std::vector<std::int64_t> counts = draw(scene).counts;
  std::vector<std::uint32_t> expected(counts.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, std::greater(), [&](std::uint32_t pixel) { return counts[pixel]; });
  EXPECT_EQ(permutation_of(scene + " order=sorted tile=1x1"), expected);
}

std::string npy_file(std::string_view header, const std::vector<int>& entries, bool big_endian = false) {
  std::string file = fmt::format("\x93NUMPY\x01{0}{1}{0}{2}", '\0', static_cast<char>(header.size()), header);
  for (const int entry : entries) {
    const std::string bytes{static_cast<char>(entry & 255), static_cast<char>(entry >> 8)};
    file += big_endian ? std::string(bytes.rbegin(), bytes.rend()) : bytes;
  }
  return file;
}

TEST(GivenOrder, IsReadAsNumPyWritesItAndChangesNoPixel) {
  const ScratchFolder folder;
  const std::string words = fmt::format("{} size=3x2 order={}", boundary, folder / "order.npy");
  const std::vector<std::uint32_t> expected{5, 3, 1, 0, 2, 4};
  write_file(folder / "order.npy",
             npy_file("{'descr': '<u2', 'fortran_order': False, 'shape': (6,), }", {5, 3, 1, 0, 2, 4}));
  EXPECT_EQ(permutation_of(words), expected);
  write_file(folder / "order.npy",
             npy_file("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", {5, 0, 3, 2, 1, 4}, true));
  EXPECT_EQ(permutation_of(words), expected);
  for (const auto access : names_in(access_names)) {
    expect_same_picture(draw(fmt::format("{} access={}", words, access)),
                        plainly(fmt::format("{} size=3x2", boundary)));
  }
}

TEST(GivenOrder, IsRefusedUnlessItIsAPermutationOfThePicture) {
  const ScratchFolder folder;
  const std::string_view header = "{'descr': '<i2', 'fortran_order': False, 'shape': (4,), }";
  for (const std::string& file :
       {npy_file(header, {0, 1, 1, 3}), npy_file(header, {0, 1, 2, 4}), npy_file(header, {0, 1, 2, -1}),
        npy_file(header, {0, 1, 2}), npy_file("{'descr': '<f2', 'shape': (4,), }", {0, 1, 2, 3}),
        npy_file("{'descr': '<i2', 'shape': (3,), }", {0, 1, 2}), std::string("0 1 2 3")}) {
    write_file(folder / "order.npy", file);
    EXPECT_THROW(draw("size=2x2 order=" + folder / "order.npy"), InputError);
  }
}

TEST(ShuffledOrder, IsASeededPermutationOfTheWholeBand) {
  std::vector<std::uint32_t> pixels = permutation_of("size=301x203 order=shuffled seed=5");
  EXPECT_EQ(pixels, permutation_of("size=301x203 order=shuffled seed=5"));
  EXPECT_NE(pixels, permutation_of("size=301x203 order=shuffled seed=6"));
  // Two uniform draws lie a third of the range apart on average.
  double from_slot = 0;
  double from_neighbor = 0;
  for (std::size_t slot = 1; slot < pixels.size(); ++slot) {
    from_slot += std::abs(static_cast<double>(pixels[slot]) - static_cast<double>(slot));
    from_neighbor += std::abs(static_cast<double>(pixels[slot]) - pixels[slot - 1]);
  }
  EXPECT_NEAR(from_slot / std::pow(pixels.size(), 2), 1 / 3.0, 0.01);
  EXPECT_NEAR(from_neighbor / std::pow(pixels.size(), 2), 1 / 3.0, 0.01);
  std::vector<std::uint32_t> all(pixels.size());
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(pixels);
  EXPECT_EQ(pixels, all);
}

}  // namespace
}  // namespace escapade
