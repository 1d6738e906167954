#include "base/input_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/error.hpp"

namespace escapade {

std::string read_input(const std::string& path, std::uint64_t most_bytes) {
  const auto unreadable = [] { return InputError("cannot read it: {}; check the name", std::strerror(errno)); };
  const auto too_large = [&] {
    return InputError("the file is larger than the limit of {} MiB; check the name", most_bytes >> 20);
  };
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), close);
  if (!file) throw unreadable();
  std::error_code not_regular;
  if (const auto size = std::filesystem::file_size(path, not_regular); !not_regular && size > most_bytes)
    throw too_large();

  std::string bytes;
  std::array<char, 1U << 16> piece{};
  while (const std::size_t got = std::fread(piece.data(), 1, piece.size(), file.get())) {
    bytes.append(piece.data(), got);
    if (bytes.size() > most_bytes) throw too_large();
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return bytes;
}

}  // namespace escapade
