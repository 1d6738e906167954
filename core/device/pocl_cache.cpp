#include "device/pocl_cache.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#include "device/small_files.hpp"

namespace escapade {

namespace fs = std::filesystem;

namespace {

fs::path pocl_folder(const fs::path& cache) { return cache / "pocl"; }

// Returns zero when the field lies past the end.
template <class Field>
std::uint64_t field_at(std::string_view bytes, std::size_t offset) {
  Field field = 0;
  if (offset + sizeof field <= bytes.size()) std::memcpy(&field, bytes.data() + offset, sizeof field);
  return field;
}

// A 64-bit ELF file ends with its section header table.
bool is_whole_library(std::string_view bytes) {
  const std::uint64_t table = field_at<std::uint64_t>(bytes, 40);
  const std::uint64_t table_size = field_at<std::uint16_t>(bytes, 58) * field_at<std::uint16_t>(bytes, 60);
  return bytes.starts_with("\177ELF") && table_size > 0 && table + table_size <= bytes.size();
}

// LLVM bitcode is a sequence of blocks, each of which gives its length in its second word.
bool is_whole_bitcode(std::string_view bytes) {
  std::size_t end = 4;
  while (end < bytes.size()) end += 8 + 4 * field_at<std::uint32_t>(bytes, end + 4);
  return bytes.starts_with("BC\xC0\xDE") && end > 4 && end == bytes.size();
}

// A file that cannot be read may be one that another process is just renaming, so it does not count as damaged.
bool holds_damage(const fs::path& path) {
  const bool is_library = path.extension() == ".so";
  if (!is_library && path.filename() != "program.bc") return std::ranges::any_of(try_list(path), holds_damage);
  const auto bytes = try_read(path, std::uintmax_t{64} << 20);
  return bytes && !(is_library ? is_whole_library(*bytes) : is_whole_bitcode(*bytes));
}

// The header of a PoCL binary names its cache folder: two letters, a slash and more letters, all from A to P.
std::string_view folder_named_in(std::string_view binary) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOP/";
  const std::string_view header = binary.substr(0, 128);
  for (std::size_t start = 0; start < header.size(); ++start) {
    const std::string_view name = header.substr(start, header.find_first_not_of(letters, start) - start);
    if (name.size() > 32 && name.find('/') == 2) return name;
  }
  return {};
}

}  // namespace

Settings pocl_settings(const Machine& machine) {
  if (machine.environment.contains("POCL_CACHE_DIR") || machine.cache.empty()) return {};
  if (!try_make_folder(pocl_folder(machine.cache))) return {};
  return {{"POCL_CACHE_DIR", pocl_folder(machine.cache)}};
}

void check_pocl_program(const fs::path& cache, std::string_view binary) {
  const std::string_view name = folder_named_in(binary);
  if (cache.empty() || name.empty()) return;
  std::error_code ignored;
  if (const fs::path folder = pocl_folder(cache) / name; holds_damage(folder)) fs::remove_all(folder, ignored);
}

void sweep_pocl_cache(const fs::path& cache, std::size_t kept_programs) {
  if (cache.empty()) return;
  std::error_code ignored;
  // Anything newer may belong to a process that is still running.
  const auto stale = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::vector<std::pair<fs::file_time_type, fs::path>> programs;
  for (const fs::path& entry : try_list(pocl_folder(cache))) {
    if (entry.filename().string().size() != 2) {
      if (fs::last_write_time(entry, ignored) < stale) fs::remove(entry, ignored);
      continue;
    }
    for (const fs::path& program : try_list(entry)) {
      programs.emplace_back(
          std::max(fs::last_write_time(program, ignored), fs::last_write_time(program / "last_accessed", ignored)),
          program);
    }
  }
  std::ranges::sort(programs, std::greater());
  for (std::size_t rank = 0; rank < programs.size(); ++rank) {
    const auto& [used, program] = programs[rank];
    if ((rank >= kept_programs && used < stale) || holds_damage(program)) fs::remove_all(program, ignored);
  }
}

}  // namespace escapade
