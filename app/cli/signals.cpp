#include "cli/signals.hpp"

#include <csignal>
#include <thread>

#include "base/output_file.hpp"
#include "cli/console.hpp"

namespace escapade {

void watch_for_signals() {
  // A reader of the logs that leaves early must not turn a finished picture into a failure.
  std::signal(SIGPIPE, SIG_IGN);

  sigset_t watched;
  sigemptyset(&watched);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that is ignored, as under nohup, stays ignored.
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&watched, number);
  }
  pthread_sigmask(SIG_BLOCK, &watched, nullptr);

  // A dedicated thread responds even while a compiler or a kernel runs.
  std::thread([watched] {
    int number = 0;
    if (sigwait(&watched, &number) != 0) return;
    remove_temporary_files();
    log_error("interrupted; unfinished files are discarded");
    // Dying of the signal tells a calling shell to stop its loop as well.
    std::signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &watched, nullptr);
    std::raise(number);
  }).detach();
}

}  // namespace escapade
