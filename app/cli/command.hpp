// Describes a command as data, from which parsing and help both come.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace escapade {

struct Flag {
  std::string name;  // The name has no leading dashes.
  std::string group;
  std::string form;  // The form shows what a value looks like, and is empty for a switch.
  std::string help;
  char letter = 0;

  bool operator==(const Flag&) const = default;
};

// Holds what the user typed, still as text.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>, std::less<>> flags;

  [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(std::string_view flag) const {
    return has(flag) ? flags.find(flag)->second : std::vector<std::string>();
  }
  // When a flag is given twice, the later value counts, so that a script can override its own defaults.
  [[nodiscard]] std::optional<std::string> last(std::string_view flag) const {
    return has(flag) ? std::optional(flags.find(flag)->second.back()) : std::nullopt;
  }
};

struct Operand {
  std::string name;  // The name is empty for a command that takes none.
  std::string help;
  std::vector<std::string_view> choices;  // There are no choices when the operands are files.
};

struct Command {
  std::string name;
  std::string summary;
  Operand operand;
  std::vector<Flag> flags;
  void (*run)(const Arguments&) = nullptr;
};

Command render_command();
Command compare_command();
Command zoom_command();
Command animate_command();
Command find_command();
Command explore_command();
Command looks_command();
Command info_command();
Command devices_command();
Command completions_command();
Command manual_command();

// Returns the commands in the order of the help.
std::vector<Command> all_commands();

// Parses the command line and runs the command that it names, or prints help. Throws InputError.
void dispatch(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace escapade
