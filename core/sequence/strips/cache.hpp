// Stores strips and surveys on disk, so that a later run or another shard need not compute them.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "image/channels.hpp"

namespace escapade {

// Each entry has a short `name` for people, and a `cache_key` of any length that holds all that it depends on. Entries
// with different keys have different files, so none replaces another. Threads and processes may share a folder. A
// damaged entry counts as missing.
class StripCache {
 public:
  // Makes the folder. Throws InputError for a place that cannot be written.
  explicit StripCache(std::filesystem::path folder);

  // The strip may yet turn out to be damaged.
  [[nodiscard]] bool has(std::string_view name, std::string_view cache_key) const;
  // Fills the shaded channels, which hold equally many records or none, or returns false.
  [[nodiscard]] bool load(std::string_view name, std::string_view cache_key,
                          const PerChannel<std::span<std::byte>>& records) const;
  void store(std::string_view name, std::string_view cache_key, const PerChannel<std::span<std::byte>>& records) const;

  // These overloads keep a short list of numbers exactly.
  [[nodiscard]] std::optional<std::vector<double>> load(std::string_view name, std::string_view cache_key) const;
  void store(std::string_view name, std::string_view cache_key, std::span<const double> numbers) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace escapade
