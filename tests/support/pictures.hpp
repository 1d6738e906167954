// Reads the pictures and the counts that the program writes, with code that the program does not use for writing them.
#pragma once

#include <stb_image.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "support/scratch_folder.hpp"

namespace escapade {

// Red, green and blue of each pixel, from 0 to 255.
inline std::vector<int> read_levels(const std::string& path) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(stbi_load(path.c_str(), &width, &height, nullptr, 3),
                                                         stbi_image_free);
  if (!pixels) throw std::runtime_error("cannot decode " + path);
  return {pixels.get(), pixels.get() + std::ptrdiff_t{3} * width * height};
}

inline std::vector<std::int64_t> read_counts(const std::string& path) {
  const std::string file = read_file(path);
  const std::size_t start = file.find('\n', 10) + 1;
  std::vector<std::int64_t> counts((file.size() - start) / sizeof(std::int64_t));
  std::memcpy(counts.data(), &file.at(start), counts.size() * sizeof(std::int64_t));
  return counts;
}

// The share of the pixels in which some channel of two pictures differs by more than `levels`.
inline double share_differing(const std::string& one, const std::string& other, int levels = 1) {
  const std::vector<int> a = read_levels(one);
  const std::vector<int> b = read_levels(other);
  if (a.size() != b.size()) return 1;
  double differing = 0;
  for (std::size_t i = 0; i < a.size(); i += 3) {
    const auto differs = [&](std::size_t channel) { return std::abs(a[i + channel] - b[i + channel]) > levels; };
    differing += differs(0) || differs(1) || differs(2) ? 1 : 0;
  }
  return 3 * differing / static_cast<double>(a.size());
}

}  // namespace escapade
