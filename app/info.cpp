// The `info` command.
#include "command.hpp"
#include "console.hpp"
#include "options.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

void run_info(const Arguments& arguments) {
  if (arguments.operands.empty() && arguments.flags.empty())
    throw InputError("no scene is given; name one, as in `escapade info picture.png`");
  print_data(to_toml(scene_from(arguments)));
}

}  // namespace

Command info_command() {
  return {"info",  "Print the scene of a picture or a file as TOML", scene_operand, scene_operand_help, scene_flags(),
          run_info};
}

}  // namespace escapade
