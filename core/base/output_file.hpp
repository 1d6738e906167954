// A file that appears whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace escapade {

// Bytes go to a draft in the target's folder, and commit puts the draft in the target's place. Until then an older file
// stays as it was. Standard output, devices and pipes have no place to take, so they are written at once.
class OutputFile {
 public:
  // An unnamed draft vanishes even when the process is killed. A hidden one serves where the file system has no such
  // thing, and is removed by the destructor.
  enum class Temporary { Unnamed, Hidden };

  // "-" is standard output. Throws InputError for a place that cannot be written; the other members throw RunError.
  explicit OutputFile(std::string path, Temporary temporary = Temporary::Unnamed);
  // Appends to the string instead, which must outlive it.
  explicit OutputFile(std::string* memory) : memory_(memory) {}
  OutputFile(OutputFile&& other) noexcept;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  [[nodiscard]] bool is_terminal() const;
  // For a child process to write through, until `finish`.
  [[nodiscard]] int descriptor() const { return descriptor_; }

  void write(std::span<const std::uint8_t> bytes);
  void write(std::string_view text);
  // For a format that goes back to fill in a table. It fails on a pipe or a string.
  void write_at(std::uint64_t offset, std::string_view bytes);
  // Ends the writing and reports errors that the system held back. Finish all of a job's files before committing any.
  void finish();
  // Finishes, if that is still to do.
  void commit();

 private:
  enum class State { Writing, Finished, Committed, Failed };

  void open_temporary(Temporary temporary);
  [[noreturn]] void refuse(int error) const;
  [[noreturn]] void fail(int error);

  std::string name_;              // As messages show it.
  std::filesystem::path target_;  // Empty when there is no draft.
  std::filesystem::path hidden_;  // The draft's name, while it has one.
  std::string* memory_ = nullptr;
  int descriptor_ = -1;
  State state_ = State::Writing;
};

// Whether the path is "-", a device, a pipe or an open descriptor such as /dev/stdout.
bool is_stream(const std::string& path);

// Throws InputError unless the file could be written once its missing folders were made. Makes nothing.
void check_writable(const std::string& path);
// With the folders above it, unless it is there. Throws RunError.
void make_folder(const std::filesystem::path& folder);

}  // namespace escapade
