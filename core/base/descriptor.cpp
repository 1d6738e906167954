#include "base/descriptor.hpp"

#include <poll.h>

#include <cerrno>
#include <csignal>

namespace escapade {

int write_all(int descriptor, std::string_view bytes) {
  // With these signals blocked, a closed pipe or a size limit fails the write instead of killing the process.
  sigset_t blocked;
  sigset_t before;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);

  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (written == 0) {
      error = ENOSPC;
    } else if (errno == EAGAIN) {  // The parent process left a shared pipe non-blocking.
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      error = errno;
    }
  }

  // A signal that the write raised is taken here, or it would arrive once it is unblocked.
  const timespec no_wait{};
  sigtimedwait(&blocked, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return error;
}

}  // namespace escapade
