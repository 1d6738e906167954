// Reads a user's file, whole or in pieces.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

namespace escapade {

// The path "-" is standard input. The members throw InputError, which does not repeat the path, for a file that cannot
// be read.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  // The bytes must outlive the file.
  static InputFile of_bytes(std::string_view bytes);

  // Returns fewer bytes than requested only at the end of the file.
  std::string read(std::uint64_t bytes);
  // Throws InputError if more than `most_bytes` are left.
  std::string read_rest(std::uint64_t most_bytes);
  // Reads a pipe to its end, so that its writer does not fail.
  void drain();

 private:
  explicit InputFile(std::FILE* file);

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::int64_t size_ = -1;  // Only a regular file has a known size.
};

// While one of these lives, its thread can open no InputFile by a path. It guards the reading of text from a network.
class FilesRefused {
 public:
  FilesRefused();
  FilesRefused(const FilesRefused&) = delete;
  FilesRefused& operator=(const FilesRefused&) = delete;
  ~FilesRefused();
};

std::string read_input(const std::string& path, std::uint64_t most_bytes);

}  // namespace escapade
