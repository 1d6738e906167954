#include "device/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "base/digest.hpp"
#include "device/small_files.hpp"

namespace escapade {

namespace fs = std::filesystem;

namespace {

// Drivers run what they find in a cache, so in a shared place only a folder that others cannot write to will do.
bool try_make_private_folder(const fs::path& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status = {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && try_make_folder(folder);
}

// PoCL compiles through files, and aborts when it cannot write them.
bool has_room(const fs::path& folder, std::uintmax_t least_bytes = 16U << 20) {
  std::error_code unknown;
  const fs::space_info space = fs::space(folder, unknown);
  // Some file systems do not report their size.
  return unknown || space.capacity == 0 || space.available >= least_bytes;
}

}  // namespace

fs::path cache_folder() {
  const fs::path home = environment("HOME");
  for (const fs::path& base : {fs::path(environment("XDG_CACHE_HOME")), home / ".cache"}) {
    if (base.is_absolute() && try_make_folder(base / "escapade") && has_room(base / "escapade"))
      return base / "escapade";
  }
  const std::string name = fmt::format("escapade-{}", geteuid());
  for (const fs::path& base : {fs::path(environment("TMPDIR")), fs::path("/tmp")}) {
    if (base.is_absolute() && try_make_private_folder(base / name) && has_room(base / name)) return base / name;
  }
  return {};
}

std::string program_key(const DeviceInfo& device, std::string_view options, std::string_view source) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", device.platform, device.driver, device.name, options, source);
}

std::optional<std::string> DiskCache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  std::optional<std::string> entry = try_read(path_of(key), max_bytes_);
  const std::size_t header_size = header_of(key, "").size();
  if (!entry) return std::nullopt;
  std::error_code ignored;
  if (entry->size() <= header_size ||
      !entry->starts_with(header_of(key, std::string_view(*entry).substr(header_size)))) {
    fs::remove(path_of(key), ignored);
    return std::nullopt;
  }
  fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), ignored);
  entry->erase(0, header_size);
  return entry;
}

void DiskCache::store(std::string_view key, std::string_view binary) const {
  // The outputs may need the same disk.
  if (folder_.empty() || !try_make_folder(folder_) || !has_room(folder_, 4 * binary.size())) return;
  const std::string header = header_of(key, binary);
  if (header.size() + binary.size() <= max_bytes_ && try_replace(path_of(key), header, binary)) drop_oldest();
}

std::uintmax_t DiskCache::bytes_under(std::string_view key) const {
  std::error_code missing;
  const std::uintmax_t bytes = fs::file_size(path_of(key), missing);
  return missing ? 0 : bytes;
}

// An entry holds its whole key, so two keys with one file name cannot be mistaken for each other.
std::string DiskCache::header_of(std::string_view key, std::string_view binary) const {
  return fmt::format("escapade {} {:016x} {}\n{}\n", kind_, key.size(), digest_of(binary), key);
}

Descriptor DiskCache::lock(std::string_view key) const {
  Descriptor file(folder_.empty() ? -1
                                  : open((folder_.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  const struct flock byte { F_WRLCK, SEEK_SET, static_cast<std::uint32_t>(std::hash<std::string_view>()(key)), 1, 0 };
  fcntl(file.number(), F_OFD_SETLKW, &byte);
  return file;
}

fs::path DiskCache::path_of(std::string_view key) const { return folder_ / (digest_of(key) + "." + kind_); }

void DiskCache::drop_oldest() const {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::path& path : try_list(folder_)) entries.emplace_back(fs::last_write_time(path, error), path);
  std::ranges::sort(entries, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [used, path] : entries) {
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) continue;
    total += size;
    if (total > max_bytes_) fs::remove(path, error);
  }
}

}  // namespace escapade
