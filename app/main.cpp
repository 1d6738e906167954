// Runs a command, and turns its failure into one message and an exit code.
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "device/discovery.hpp"
#include "device/opencl_error.hpp"

namespace escapade {
namespace {

enum Exit { Success = 0, FailedRun = 1, BadInput = 2 };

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
  } catch (const cl::Error& error) {
    log_error(describe(error));
  } catch (const std::bad_alloc&) {
    log_error("out of memory; try a lower --band-pixels");
  } catch (const std::exception& error) {
    log_error(error.what());
  }
  return FailedRun;
}

}  // namespace
}  // namespace escapade

int main(int argc, char** argv) {
  const int code = escapade::run(argc, argv);
  // All files are closed by now, and a driver's own shutdown takes longer than many a render.
  std::fflush(nullptr);
  std::_Exit(code);
}
