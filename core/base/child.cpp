#include "base/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

// The child's descriptors from 0 on: its input, its messages twice, its output, the lifeline and any further inputs.
using Inheritance = std::vector<int>;

[[noreturn]] void fail_to_start(std::string_view program, int error) {
  throw RunError("cannot start {}: {}", shown(program),
                 error == ENOENT ? "there is no such program" : std::generic_category().message(error));
}

struct Pipe {
  Descriptor reading;
  Descriptor writing;
};

Pipe open_pipe(std::string_view program) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(program, errno);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// Unlike fork, posix_spawn copies no page tables and runs no driver's atfork handlers.
pid_t spawn(std::vector<std::string>& command, const Inheritance& inheritance) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  // The descriptors are copied to higher numbers first, so that one dup2 cannot overwrite the source of a later one.
  std::vector<Descriptor> copies;
  for (const int descriptor : inheritance) {
    copies.emplace_back(fcntl(descriptor, F_DUPFD_CLOEXEC, static_cast<int>(inheritance.size())));
    if (!copies.back().is_open()) fail_to_start(command.front(), errno);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t i = 0; i < copies.size(); ++i) {
    posix_spawn_file_actions_adddup2(&actions, copies[i].number(), static_cast<int>(i));
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, static_cast<int>(copies.size()));

  // The child must not inherit the signals that this process blocks or ignores.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);

  pid_t id = 0;
  const int error = posix_spawnp(&id, words.front(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail_to_start(command.front(), error);
  return id;
}

// If this process inherited an ignored SIGCHLD, the system would discard its children's exit statuses.
void keep_exit_statuses() {
  struct sigaction action {};
  if (sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
}

int exit_status_of(pid_t id) {
  int status = -1;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

void start_detached(std::vector<std::string> command) {
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  spawn(command, Inheritance(3, nothing.number()));
}

Child::Child(std::vector<std::string> command, int output, std::span<const int> inputs)
    : messages_(memfd_create("messages", MFD_CLOEXEC)) {
  if (!messages_.is_open()) fail_to_start(command.front(), errno);
  keep_exit_statuses();
  Pipe input = open_pipe(command.front());
  Pipe lifeline = open_pipe(command.front());
  constexpr int largest_unprivileged_pipe = 1 << 20;
  fcntl(input.writing.number(), F_SETPIPE_SZ, largest_unprivileged_pipe);
  const int watched = lifeline.reading.number();
  Inheritance inheritance{input.reading.number(), messages_.number(), messages_.number(), output, watched};
  inheritance.insert(inheritance.end(), inputs.begin(), inputs.end());
  id_ = spawn(command, inheritance);

  // Nothing is written to the lifeline, so its only event is the closing of our end, at which the kernel kills the
  // child's group. PR_SET_PDEATHSIG would need a fork, and would fire when the starting thread ends.
  fcntl(watched, F_SETOWN, -id_);
  fcntl(watched, F_SETSIG, SIGKILL);
  fcntl(watched, F_SETFL, O_ASYNC);
  input_ = std::move(input.writing);
  lifeline_ = std::move(lifeline.writing);
}

Child::~Child() {
  if (id_ == 0) return;
  kill(-id_, SIGKILL);
  exit_status_of(id_);
}

bool Child::write(std::string_view bytes) { return write_all(input_.number(), bytes) == 0; }

bool Child::wait() {
  input_.close();
  if (id_ != 0) status_ = exit_status_of(std::exchange(id_, 0));
  return status_ == 0;
}

std::string Child::last_words() const {
  constexpr std::size_t most_lines = 4;
  constexpr off_t most_bytes = 4096;
  std::string text(most_bytes, '\0');
  const off_t start = std::max<off_t>(lseek(messages_.number(), 0, SEEK_END) - most_bytes, 0);
  text.resize(std::max<ssize_t>(pread(messages_.number(), text.data(), text.size(), start), 0));
  std::ranges::replace(text, '\r', '\n');
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase(lines, "");
  std::string words = WIFSIGNALED(status_) ? fmt::format("killed by signal {}", WTERMSIG(status_))
                                           : fmt::format("exit status {}", WEXITSTATUS(status_));
  std::string_view separator = ": ";
  for (const std::string_view line : std::span(lines).last(std::min(most_lines, lines.size()))) {
    words.append(std::exchange(separator, " | ")).append(line);
  }
  return words;
}

}  // namespace escapade
