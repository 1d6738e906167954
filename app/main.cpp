// Runs a command, and turns its failure or a signal into one message and an exit status.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/output_file.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "device/discovery.hpp"
#include "device/opencl_error.hpp"

namespace escapade {
namespace {

enum Exit { Success = 0, FailedRun = 1, BadInput = 2 };

// Makes SIGINT, SIGTERM and SIGHUP end the process at once, without leaving temporary files. No other thread may have
// started yet, so that all later ones block these signals.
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

Exit run(int argc, const char* const* argv) {
  try {
    start_logging();
    register_hidden_drivers();
    watch_for_signals();
    dispatch(all_commands(), argc, argv);
    return Success;
  } catch (const InputError& error) {
    log_error(error.what());
    return BadInput;
  } catch (const std::exception& error) {
    log_error(describe(error));
    return FailedRun;
  }
}

}  // namespace
}  // namespace escapade

int main(int argc, char** argv) {
  const int code = escapade::run(argc, argv);
  // All files are closed by now, and a driver's own shutdown takes longer than many a render.
  std::fflush(nullptr);
  std::_Exit(code);
}
