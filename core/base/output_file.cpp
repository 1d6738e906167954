#include "base/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

namespace fs = std::filesystem;

constexpr mode_t new_file_mode = 0666;  // The umask narrows it.

// The temporary files that have a name at this moment, which an interrupted process has to remove.
std::mutex hidden_files_mutex;
std::set<fs::path> hidden_files;

std::string explain(int error) {
  switch (error) {
    case ENOENT: return "its folder does not exist; create the folder or choose another";
    case ENOTDIR: return "a part of the path is a file, not a folder; choose another path";
    case EISDIR: return "it is a folder; add a file name";
    case EACCES:
    case EPERM: return "no permission to write there; choose another folder";
    case EROFS: return "the file system is read-only; choose another folder";
    case ENAMETOOLONG: return "the name is too long; choose a shorter one";
    case ELOOP: return "its symbolic links form a loop; choose another path";
    case EBADF: return "it is not open for writing; name a file instead";
    case ENOSPC: return "the disk is full; free some space or write elsewhere";
    case EDQUOT: return "the disk quota is used up; free some space or write elsewhere";
    case EFBIG: return "the file passes the size limit; raise `ulimit -f` or use another file system";
    case EPIPE: return "the program reading the pipe closed it early";
    default: return std::generic_category().message(error);
  }
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// Returns the N of /dev/fd/N. Sharing that descriptor keeps a shell's >> working, where replacing its file would not.
std::optional<int> descriptor_named(const fs::path& path) {
  if (path == "-") return STDOUT_FILENO;
  const auto number = number_in<int>(path.filename().native());
  std::error_code missing;
  return number && fs::equivalent(folder_of(path), "/dev/fd", missing) ? number : std::nullopt;
}

// Unlike fs::canonical, this follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !descriptor_named(path); ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = folder_of(path) / next;
  }
  return path;
}

fs::path hidden_name_beside(const fs::path& target) {
  std::random_device random;
  fs::path name = folder_of(target) / fmt::format(".escapade-{:08x}{:08x}.part", random(), random());
  const std::scoped_lock lock(hidden_files_mutex);
  hidden_files.insert(name);
  return name;
}

void forget_hidden_file(const fs::path& name) {
  const std::scoped_lock lock(hidden_files_mutex);
  hidden_files.erase(name);
}

bool give_name(int descriptor, const fs::path& name) {
  const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor);
  return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

// In a sticky folder such as /tmp, only an owner may replace a file.
bool may_replace(const fs::path& target, const struct stat& older) {
  struct stat folder {};
  if (stat(folder_of(target).c_str(), &folder) != 0 || (folder.st_mode & S_ISVTX) == 0) return true;
  const uid_t user = geteuid();
  return user == 0 || user == older.st_uid || user == folder.st_uid;
}

}  // namespace

bool is_stream(const std::string& path) {
  std::error_code missing;
  return descriptor_named(follow_links(path)) || fs::is_other(path, missing);
}

void check_writable(const std::string& path) {
  // Opening a named pipe would wait for its reader, and closing it would end the reader's input.
  if (is_stream(path)) return;
  fs::path first_new = path;
  std::error_code missing;
  while (first_new.has_relative_path() && first_new.has_parent_path() &&
         !fs::exists(first_new.parent_path(), missing)) {
    first_new = first_new.parent_path();
  }
  const OutputFile trial(first_new == "-" ? "./-" : first_new);
}

void replace_file(const std::string& path, std::string_view bytes, std::string_view more_bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.write(more_bytes);
  file.commit();
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) throw RunError("cannot make the folder {}: {}", folder.string(), explain(error.value()));
}

void remove_temporary_files() {
  hidden_files_mutex.lock();
  for (const fs::path& name : hidden_files) unlink(name.c_str());
}

OutputFile::OutputFile(std::string path, Temporary temporary) : name_(std::move(path)) {
  if (name_.empty()) throw InputError("the name of an output is empty; give a file name, or - for standard output");
  const fs::path target = follow_links(name_);
  if (const auto shared = descriptor_named(target)) {
    if (name_ == "-") name_ = "standard output";
    const int flags = fcntl(*shared, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) refuse(EBADF);
    descriptor_ = fcntl(*shared, F_DUPFD_CLOEXEC, 0);
  } else if (is_stream(name_)) {
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
  } else {
    target_ = target;
    open_temporary(temporary);
  }
  if (descriptor_ < 0) refuse(errno);
}

void OutputFile::open_temporary(Temporary temporary) {
  struct stat older {};
  const bool replaces = stat(target_.c_str(), &older) == 0;
  if (!replaces && errno != ENOENT) refuse(errno);
  if (S_ISDIR(older.st_mode) || !target_.has_filename()) refuse(EISDIR);
  if (replaces && ((older.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || access(target_.c_str(), W_OK) != 0)) {
    throw InputError("cannot write {}: the file is read-only; make it writable or choose another name", name_);
  }
  if (replaces && !may_replace(target_, older)) refuse(EPERM);

  // Linking an unnamed file into its folder needs /proc, which a chroot may lack.
  if (temporary == Temporary::Unnamed && access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
  }
  if (descriptor_ < 0) {
    hidden_ = hidden_name_beside(target_);
    descriptor_ = open(hidden_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, new_file_mode);
  }
  if (descriptor_ >= 0 && replaces) {
    // Either call may be refused, to an ordinary user or on FAT, and the file is still worth writing.
    std::ignore = fchmod(descriptor_, older.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    std::ignore = fchown(descriptor_, geteuid() == 0 ? older.st_uid : geteuid(), older.st_gid);
  }
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : name_(std::move(other.name_)),
      target_(std::move(other.target_)),
      hidden_(std::exchange(other.hidden_, {})),
      memory_(other.memory_),
      descriptor_(std::exchange(other.descriptor_, -1)),
      state_(std::exchange(other.state_, State::Failed)) {}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (hidden_.empty()) return;
  unlink(hidden_.c_str());
  forget_hidden_file(hidden_);
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) != 0; }

void OutputFile::write(std::span<const std::uint8_t> bytes) { write(bytes_of(bytes)); }

void OutputFile::write(std::string_view text) {
  if (state_ != State::Writing) throw std::logic_error("an output is written after it has ended");
  if (memory_ != nullptr) return void(memory_->append(text));
  if (const int error = write_all(descriptor_, text); error != 0) fail(error);
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
  if (state_ != State::Writing) throw std::logic_error("an output is written after it has ended");
  if (memory_ != nullptr) {
    memory_->resize(std::max<std::size_t>(memory_->size(), offset + bytes.size()));
    return void(memory_->replace(offset, bytes.size(), bytes));
  }
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail(errno);
  write(bytes);
}

void OutputFile::finish() {
  if (state_ == State::Failed) throw RunError("cannot write {}: an earlier write failed", name_);
  if (state_ != State::Writing || memory_ != nullptr) return;
  // Network file systems report errors at close. An unnamed file must stay open, but closing a duplicate of its
  // descriptor reports them too.
  const bool unnamed = !target_.empty() && hidden_.empty();
  const int closing = unnamed ? fcntl(descriptor_, F_DUPFD_CLOEXEC, 0) : std::exchange(descriptor_, -1);
  if (closing < 0 || (close(closing) != 0 && errno != EINTR)) fail(errno);
  state_ = State::Finished;
}

void OutputFile::commit() {
  finish();
  if (state_ == State::Committed) return;
  if (!target_.empty() && hidden_.empty() && !give_name(descriptor_, target_)) {
    // A link cannot replace a file, so the temporary file gets a hidden name, and is then renamed.
    if (errno != EEXIST) fail(errno);
    hidden_ = hidden_name_beside(target_);
    if (!give_name(descriptor_, hidden_)) fail(errno);
  }
  if (!hidden_.empty() && std::rename(hidden_.c_str(), target_.c_str()) != 0) fail(errno);
  forget_hidden_file(std::exchange(hidden_, {}));
  state_ = State::Committed;
}

void OutputFile::refuse(int error) const { throw InputError("cannot write {}: {}", name_, explain(error)); }

void OutputFile::fail(int error) {
  state_ = State::Failed;
  throw RunError("cannot write {}: {}", name_, explain(error));
}

}  // namespace escapade
