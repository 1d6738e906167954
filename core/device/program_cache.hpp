// Keeps compiled programs on disk. A cache that fails only costs time, so nothing here throws for it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "device/device_info.hpp"

namespace escapade {

// The first of $XDG_CACHE_HOME/escapade, ~/.cache/escapade and a private folder among the temporary files that
// can be made and written to. Empty when none can.
std::filesystem::path cache_folder();

// Everything on which a compiled program depends.
std::string program_key(const DeviceInfo& device, std::string_view options, std::string_view source);

class ProgramCache {
 public:
  // With an empty path for a folder, nothing is kept.
  explicit ProgramCache(std::filesystem::path folder, std::uintmax_t max_bytes = std::uintmax_t{128} << 20);

  // Exactly the bytes that were stored under exactly this key, or nothing.
  [[nodiscard]] std::optional<std::string> load(std::string_view key) const;
  // Makes room by dropping the entries that have gone unused for longest.
  void store(std::string_view key, std::string_view binary) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;
  void drop_oldest() const;

  std::filesystem::path folder_;
  std::uintmax_t max_bytes_;
};

}  // namespace escapade
