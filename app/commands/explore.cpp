// Implements the `explore` command, which serves a page to wander in.
#include <malloc.h>

#include "base/child.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "explore/calls.hpp"

namespace escapade {
namespace {

constexpr std::uint64_t explored_samples = 4;

// Without a display, as over ssh, xdg-open would start a browser in the terminal.
void open_browser(const std::string& url) try {
  if (secure_getenv("DISPLAY") == nullptr && secure_getenv("WAYLAND_DISPLAY") == nullptr)
    return log_info("this machine has no display; forward the port with ssh -L, and open the URL on yours");
  start_detached({"xdg-open", url});
} catch (const RunError& error) {
  log_warning(fmt::format("{}; open the URL in a browser yourself", error.what()));
}

void run_explore(const Arguments& arguments) {
  // Each of the many threads would else keep freed pictures in an arena of its own.
  mallopt(M_ARENA_MAX, 2);  // NOLINT(concurrency-mt-unsafe)
  const auto port = static_cast<std::uint16_t>(parse_flag(arguments, "port", "0", parse_count, 0, UINT16_MAX));
  Scene scene = scene_from(arguments);
  if (scene.look.samples == 1 && !arguments.has("samples")) scene.look.samples = explored_samples;
  const Execution execution = execution_from(arguments);
  check_execution(job_of(scene), execution);

  Viewer viewer(execution);
  serve(port, calls_of(viewer, scene, arguments.has("max-iter")), [&](const std::string& url) {
    print_data(url + '\n');
    if (!arguments.has("no-open")) open_browser(url);
    log_info("Ctrl-C ends the server");
  });
}

}  // namespace

Command explore_command() {
  const std::vector<Flag> flags{{"port", "Output", "N", "The port on 127.0.0.1, or 0 for a free one (0)"},
                                {"no-open", "Output", "", "Print the URL, but open no browser"}};
  return {"explore", "Wander through a fractal in the browser", scene_operand, drawing_flags(flags), run_explore};
}

}  // namespace escapade
