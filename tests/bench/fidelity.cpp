// Compares folders of frames with the frames of the same names in another: bench_fidelity TRUTH FOLDER...
#include <fmt/format.h>
#include <stb_image.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace escapade {
namespace {

constexpr std::size_t rings = 32;

struct Levels {
  int width = 0;
  int height = 0;
  std::unique_ptr<stbi_uc[], void (*)(void*)> values{nullptr, stbi_image_free};
};

Levels levels_of(const std::filesystem::path& path) {
  Levels picture;
  picture.values.reset(stbi_load(path.c_str(), &picture.width, &picture.height, nullptr, 3));
  if (!picture.values) throw InputError("cannot read {}", path.string());
  return picture;
}

struct Difference {
  double psnr = 0;
  double ring_bias = 0;  // The largest mean error of a ring around the center, in levels.
};

Difference difference_of(const Levels& truth, const Levels& frame) {
  if (truth.width != frame.width || truth.height != frame.height) throw InputError("the frames differ in size");
  std::vector<double> sums(rings);
  std::vector<double> counts(rings);
  double squares = 0;
  for (int i = 0; i < 3 * truth.width * truth.height; ++i) {
    const int row = i / 3 / truth.width;
    const double x = (i / 3 % truth.width) + 0.5 - truth.width / 2.0;
    const double y = row + 0.5 - truth.height / 2.0;
    // Rings of equal area, up to the frame's sides.
    const auto ring =
        std::min(rings - 1, static_cast<std::size_t>(4 * rings * (x * x + y * y) / truth.width / truth.width));
    const double error = frame.values[i] - truth.values[i];
    squares += error * error;
    sums[ring] += error;
    ++counts[ring];
  }
  Difference difference{10 * std::log10(255.0 * 255 * 3 * truth.width * truth.height / std::max(squares, 1.0))};
  for (std::size_t ring = 0; ring < rings; ++ring) {
    difference.ring_bias = std::max(difference.ring_bias, std::abs(sums[ring]) / std::max(counts[ring], 1.0));
  }
  return difference;
}

// The last folder is also compared with the first, frame by frame.
void compare_folders(const std::filesystem::path& truth, const std::vector<std::filesystem::path>& folders) {
  std::vector<std::filesystem::path> names;
  for (const auto& entry : std::filesystem::directory_iterator(truth)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  std::vector<Difference> first;
  for (const std::filesystem::path& folder : folders) {
    std::vector<Difference> all(names.size());
    parallel_for(names.size(), [&](std::size_t i) {
      all[i] = difference_of(levels_of(truth / names[i]), levels_of(folder / names[i]));
    });
    if (first.empty()) first = all;
    double sum = 0;
    double step = 0;
    double bias = 0;
    double lead = HUGE_VAL;
    for (std::size_t i = 0; i < all.size(); ++i) {
      sum += all[i].psnr;
      step = std::max(step, i > 0 ? std::abs(all[i].psnr - all[i - 1].psnr) : 0);
      bias = std::max(bias, all[i].ring_bias);
      lead = std::min(lead, all[i].psnr - first[i].psnr);
    }
    fmt::print(
        "  {:<10} mean PSNR {:.1f} dB, least lead over {} {:.1f} dB, largest step {:.2f} dB, ring bias {:.2f} levels\n",
        folder.filename().string(), sum / static_cast<double>(all.size()), folders.front().filename().string(), lead,
        step, bias);
  }
}

}  // namespace
}  // namespace escapade

int main(int argc, char** argv) try {
  if (argc < 3) throw escapade::InputError("usage: bench_fidelity TRUTH FOLDER...");
  escapade::compare_folders(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
