// Writes files that appear whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace escapade {

// Bytes go to a temporary file in the target's folder, which `commit` renames to the target. Until then an older file
// stays as it was. Standard output, devices and pipes cannot be replaced, so they are written directly.
class OutputFile {
 public:
  // An unnamed temporary file (O_TMPFILE) vanishes even when the process is killed. A hidden one serves on file systems
  // without O_TMPFILE, and is removed by the destructor.
  enum class Temporary { Unnamed, Hidden };

  // The path "-" is standard output. Throws InputError for a path that cannot be written; the other members throw
  // RunError.
  explicit OutputFile(std::string path, Temporary temporary = Temporary::Unnamed);
  // Appends to the string instead of a file. The string must outlive this object.
  explicit OutputFile(std::string* memory) : memory_(memory) {}
  OutputFile(OutputFile&& other) noexcept;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  [[nodiscard]] bool is_terminal() const;
  // A child process may write to this descriptor until `finish`.
  [[nodiscard]] int descriptor() const { return descriptor_; }

  void write(std::span<const std::uint8_t> bytes);
  void write(std::string_view text);
  // Writes at an offset, for a format that goes back to fill in a table. This fails on a pipe.
  void write_at(std::uint64_t offset, std::string_view bytes);
  // Ends the writing and reports errors that the system held back. Finish all of a job's files before committing any.
  void finish();
  // Puts the file in the target's place, after calling `finish` if that is still to do.
  void commit();

 private:
  enum class State { Writing, Finished, Committed, Failed };

  void open_temporary(Temporary temporary);
  [[noreturn]] void refuse(int error) const;
  [[noreturn]] void fail(int error);

  std::string name_;              // Messages call the file by this name.
  std::filesystem::path target_;  // The target is empty when there is no temporary file.
  std::filesystem::path hidden_;  // This is the temporary file's name, while it has one.
  std::string* memory_ = nullptr;
  int descriptor_ = -1;
  State state_ = State::Writing;
};

// Tells whether the path is "-", a device, a pipe or an open descriptor such as /dev/stdout.
bool is_stream(const std::string& path);

// Throws InputError unless the file could be written once its missing folders were made. Nothing is created.
void check_writable(const std::string& path);
// Writes a whole file through an OutputFile, and commits it.
void replace_file(const std::string& path, std::string_view bytes, std::string_view more_bytes = {});
// Creates the folder and its parents, unless they exist. Throws RunError.
void make_folder(const std::filesystem::path& folder);

// Removes the temporary file of every OutputFile, and blocks any thread that would make another. The process must end
// next.
void remove_temporary_files();

}  // namespace escapade
