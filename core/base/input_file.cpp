#include "base/input_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace escapade {
namespace {

constexpr std::uint64_t piece_bytes = 1U << 16;

[[noreturn]] void reject_unreadable() { throw InputError("cannot read it: {}; check the name", std::strerror(errno)); }

int close_input(std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }

thread_local unsigned refusals = 0;

std::FILE* open_input(const std::string& path) {
  if (refusals > 0) throw InputError("the page cannot name a file on the server; drop the file onto the page instead");
  return path == "-" ? stdin : std::fopen(path.c_str(), "rbe");
}

}  // namespace

FilesRefused::FilesRefused() { ++refusals; }
FilesRefused::~FilesRefused() { --refusals; }

InputFile::InputFile(const std::string& path) : InputFile(open_input(path)) {}

InputFile InputFile::of_bytes(std::string_view bytes) {
  return InputFile(fmemopen(const_cast<char*>(bytes.data()), bytes.size(), "rb"));
}

InputFile::InputFile(std::FILE* file) : file_(file, close_input) {
  if (!file_) reject_unreadable();
  struct stat status {};
  if (fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::string InputFile::read(std::uint64_t bytes) {
  std::string data;
  if (size_ > static_cast<std::int64_t>(huge_page) && bytes > huge_page) {
    data.reserve(std::min<std::uint64_t>(bytes, size_) + piece_bytes);
    prefault(data.data(), data.capacity());
  }
  while (data.size() < bytes && std::feof(file_.get()) == 0) {
    const std::size_t start = data.size();
    data.resize(start + std::min(piece_bytes, bytes - start));
    data.resize(start + std::fread(data.data() + start, 1, data.size() - start, file_.get()));
    if (std::ferror(file_.get()) != 0) reject_unreadable();
  }
  return data;
}

std::string InputFile::read_rest(std::uint64_t most_bytes) {
  if (size_ < 0 || size_ - ftello(file_.get()) <= static_cast<std::int64_t>(most_bytes)) {
    std::string data = read(most_bytes + 1);
    if (data.size() <= most_bytes) return data;
  }
  throw InputError("the file is larger than the limit of {} MiB; check the name", most_bytes >> 20);
}

void InputFile::drain() {
  while (size_ < 0 && std::feof(file_.get()) == 0) read(piece_bytes);
}

std::string read_input(const std::string& path, std::uint64_t most_bytes) {
  return InputFile(path).read_rest(most_bytes);
}

}  // namespace escapade
