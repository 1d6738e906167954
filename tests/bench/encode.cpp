// Times the PNG sink against stb_image_write on the same pixels: bench_encode FILE.png
#include <fmt/format.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/time.hpp"
#include "image/sink.hpp"

namespace escapade {
namespace {

struct Picture {
  Size size;
  std::vector<std::uint8_t> colors;
};

struct Result {
  Milliseconds median;
  std::uintmax_t bytes;
};

Picture load(const std::string& path) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> colors(stbi_load(path.c_str(), &width, &height, nullptr, 3),
                                                         stbi_image_free);
  if (!colors) throw InputError("cannot read {}: {}", path, stbi_failure_reason());
  const Size size{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
  return {size, {colors.get(), colors.get() + 3 * size.area()}};
}

void write_with_sink(const Picture& picture, const std::string& path) {
  const auto sink = open_sink(path, picture.size);
  sink->begin({.size = picture.size});
  sink->write({.height = picture.size.height, .colors = picture.colors});
  sink->finish();
  sink->commit();
}

void write_with_stb(const Picture& picture, const std::string& path) {
  const int width = static_cast<int>(picture.size.width);
  const int height = static_cast<int>(picture.size.height);
  if (stbi_write_png(path.c_str(), width, height, 3, picture.colors.data(), 3 * width) == 0) {
    throw RunError("stb_image_write cannot write {}", path);
  }
}

// Each run writes a new file, from opening to closing. A time counts only if the file decodes to the same pixels.
Result measure(const Picture& picture, void (*write)(const Picture&, const std::string&), int runs) {
  const std::string path = std::filesystem::temp_directory_path() / fmt::format("escapade-bench-{}.png", getpid());
  std::vector<Milliseconds> times;
  for (int run = 0; run < runs; ++run) {
    std::filesystem::remove(path);
    const Stopwatch watch;
    write(picture, path);
    times.push_back(watch.elapsed());
  }
  const std::uintmax_t bytes = std::filesystem::file_size(path);
  const Picture decoded = load(path);
  std::filesystem::remove(path);
  if (decoded.colors != picture.colors) throw RunError("the written picture differs from the original");
  std::ranges::sort(times);
  return {times[times.size() / 2], bytes};
}

void compare(const std::string& path) {
  constexpr int runs = 3;
  const Picture picture = load(path);
  const Result ours = measure(picture, write_with_sink, runs);
  const Result stb = measure(picture, write_with_stb, runs);
  fmt::print("PNG of {}x{} pixels on {} cores, median of {} runs\n", picture.size.width, picture.size.height,
             core_count(), runs);
  fmt::print("  escapade         {:8.1f} ms {:10} bytes\n", ours.median.count(), ours.bytes);
  fmt::print("  stb_image_write  {:8.1f} ms {:10} bytes\n", stb.median.count(), stb.bytes);
  fmt::print("  {:.1f} times as fast, {:.0f}% of the size\n", stb.median / ours.median,
             100.0 * static_cast<double>(ours.bytes) / static_cast<double>(stb.bytes));
}

}  // namespace
}  // namespace escapade

int main(int argc, char** argv) try {
  if (argc != 2) throw escapade::InputError("name one picture: bench_encode FILE.png");
  escapade::compare(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
