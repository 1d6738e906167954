// Keeps compiled programs and reference orbits on disk. A cache that fails only costs time, so its failures throw
// nothing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"
#include "device/device_info.hpp"

namespace escapade {

// Returns the first of $XDG_CACHE_HOME/escapade, ~/.cache/escapade and a private temporary folder that can be made and
// written to, or an empty path when none can.
std::filesystem::path cache_folder();

// Returns the cache key, which holds everything on which a compiled program depends.
std::string program_key(const DeviceInfo& device, std::string_view options, std::string_view source);

class DiskCache {
 public:
  // A cache whose folder is an empty path keeps nothing.
  explicit DiskCache(std::filesystem::path folder, std::uintmax_t max_bytes = std::uintmax_t{128} << 20,
                     std::string kind = "program")
      : folder_(std::move(folder)), max_bytes_(max_bytes), kind_(std::move(kind)) {}

  [[nodiscard]] bool keeps_nothing() const { return folder_.empty(); }
  // Returns the binary that was stored under this key, or nothing if it is missing. A damaged one is removed.
  [[nodiscard]] std::optional<std::string> load(std::string_view key) const;
  // Stores the binary unless the disk is nearly full, and makes room by dropping the least recently used entries.
  void store(std::string_view key, std::string_view binary) const;
  // Gives the size of the key's file, which is 0 if there is none.
  [[nodiscard]] std::uintmax_t bytes_under(std::string_view key) const;
  // Waits for the key's lock, which lasts until the result is closed. Where files cannot be locked, it returns at once.
  [[nodiscard]] Descriptor lock(std::string_view key) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;
  [[nodiscard]] std::string header_of(std::string_view key, std::string_view binary) const;
  void drop_oldest() const;

  std::filesystem::path folder_;
  std::uintmax_t max_bytes_;
  std::string kind_;  // This word is the extension of the files.
};

}  // namespace escapade
